package main

import (
	"fmt"
	"os/exec"
	"strings"
)

const oneAddress = `'.[] | select(.address == "module.m7.aws_instance.r3[5]")'`

// states writes two snapshots of a size, in a folder whose code lacks the last
// tenth of their modules.
func (b *bench) states(instances int) (dir string) {
	dir = fmt.Sprint("state-", instances)
	b.writeState(dir+"/terraform.tfstate", 1, ordinary(instances, 1))
	b.writeState(dir+"/later.tfstate", 2, ordinary(instances, 2))
	var root, module strings.Builder
	for n := range instances / 100 * 9 / 10 {
		fmt.Fprintf(&root, "module \"m%d\" { source = \"./m\" }\n", n)
	}
	for n := range 10 {
		fmt.Fprintf(&module, "resource \"aws_instance\" \"r%d\" {\n  count = 10\n  instance_type = \"m5.large\"\n}\n", n)
	}
	b.write(dir+"/main.tf", root.String())
	b.write(dir+"/m/main.tf", module.String())
	b.write(dir+"/.terraform.lock.hcl", "provider \"registry.terraform.io/hashicorp/aws\" {\n  version = \"6.0.0\"\n}\n")
	b.write(dir+"/empty/.keep", "")
	return dir
}

func (b *bench) largeState() {
	dir := b.states(100_000)
	commands := []string{"terraform -chdir=empty state list -state=../terraform.tfstate"}
	if _, err := exec.LookPath("jq"); err == nil {
		commands = append(commands, `jq '[.resources[].instances[]] | length' terraform.tfstate`)
	}
	b.against(fmt.Sprintf("A state of 100,000 instances, %.0f MB", b.megabytes(dir+"/terraform.tfstate")), dir, append(commands,
		"tfstrata state terraform.tfstate", "tfstrata order --all terraform.tfstate",
		"tfstrata diff terraform.tfstate later.tfstate", "tfstrata query "+oneAddress+" terraform.tfstate")...)
}

func (b *bench) scaling() {
	commands := []string{
		"tfstrata state", "tfstrata order --all", "tfstrata order --offline", "tfstrata lock", "tfstrata check --offline", "tfstrata audit --offline",
		"tfstrata diff terraform.tfstate later.tfstate", "tfstrata timeline terraform.tfstate later.tfstate", "tfstrata query " + oneAddress,
	}
	b.growth("instances", stage{b.states(10_000), 10_000}, stage{b.states(100_000), 100_000}, commands...)
}

func (b *bench) hardGraphs() {
	fmt.Print("\n`tfstrata order --all` on hard graphs\n\n| Graph | File | Wall | Peak memory | Per 100 MB |\n|---|---|---|---|---|\n")
	for _, graph := range []struct {
		title        string
		length, size int
	}{
		{"A chain of 3,000 with its full closure", 3000, 1},
		{"5,000 instances that each depend on 5,000", 2, 5000},
		{"One resource of 100,000 instances", 1, 100_000},
	} {
		name := fmt.Sprintf("graph-%d-%d.tfstate", graph.length, graph.size)
		b.writeState(name, 1, chain(graph.length, graph.size))
		c, size := b.compare(".", "tfstrata order --all "+name)[0], b.megabytes(name)
		fmt.Printf("| %s | %.0f MB | %.2f s | %.0f MiB | %.2f s |\n", graph.title, size, c.seconds, c.mebibytes, c.seconds/size*100)
	}
}
