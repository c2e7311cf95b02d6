package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// localProvider matches what the recorded stack has of a second provider, which the mirror lacks.
var localProvider = regexp.MustCompile(`(?m)^ *local *= .*\n|(?ms)^resource "local_file" .*?^}\n`)

// liveAWS applies the stack of fixtures/aws in an emulator, and measures it before and after it drifts.
func (b *bench) liveAWS() {
	const dir, plan = "aws", "terraform plan -detailed-exitcode"
	onAWS, moto := b.onMoto()
	defer moto.stop()
	check(os.RemoveAll(b.path(dir)))
	fixture := os.DirFS("fixtures/aws")
	copyFile := func(from, to string) {
		text, err := fs.ReadFile(fixture, from)
		check(err)
		b.write(dir+"/"+to, strings.ReplaceAll(localProvider.ReplaceAllString(string(text), ""), "http://127.0.0.1:5055", moto.endpoint))
	}
	for _, name := range []string{"main.tf", "providers.tf", "mutate.py", "modules/svc/main.tf", "modules/svc/owner.txt"} {
		copyFile(name, name)
	}
	copyFile("v1/edits.tf", "edits.tf")
	mutate := fmt.Sprintf("%q mutate.py", filepath.Join(filepath.Dir(b.dir), "moto", "python"))
	// The first refresh after an apply changes spellings, such as null to {}.
	onAWS.once(dir, mutate+" setup && git init -q && terraform init && terraform apply -auto-approve && terraform apply -auto-approve -refresh-only")
	onAWS.once(dir, "tfstrata audit") // which fills the cache of schemas
	onAWS.withCalls("AWS objects that the refresh does not change", dir, moto, plan, "tfstrata drift")

	onAWS.once(dir, mutate)
	copyFile("edits.tf", "edits.tf")
	onAWS.withCalls("The same after they have drifted", dir, moto,
		plan+" -out=plan; terraform show -json plan", plan, "tfstrata drift", "tfstrata drift --plans normal")
	single := *onAWS
	single.runs = 1
	single.withCalls("Other commands on those, run once", dir, moto,
		plan, "tfstrata check", "tfstrata audit --deep", "tfstrata fix --adopt", `TFSTRATA_CACHE_DIR=$(mktemp -d "$PWD/.cache-XXX") tfstrata drift`)
}

// withCalls prints a table of commands, with their time and their calls as multiples of the first's.
func (b *bench) withCalls(title, dir string, moto *emulator, commands ...string) {
	fmt.Printf("\n%s\n\n| Command | Wall | Time | API calls | Calls |\n|---|---|---|---|---|\n", title)
	counting := *b
	counting.calls = &moto.calls
	costs := counting.compare(dir, commands...)
	for i, c := range costs {
		fmt.Printf("| %s | %.1f s | %.2f× | %d | %.2f× |\n", cell(commands[i]), c.seconds, c.seconds/costs[0].seconds, c.calls, float64(c.calls)/float64(costs[0].calls))
	}
}
