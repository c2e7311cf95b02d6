// Command bench generates large inputs, runs tfstrata beside Terraform and jq on
// them, and prints the ratios. `make bench` runs it from the root of the checkout.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

var sections = []struct {
	name string
	run  func(*bench)
}{
	{"state", (*bench).largeState}, {"scaling", (*bench).scaling}, {"graphs", (*bench).hardGraphs},
	{"plans", (*bench).largePlans}, {"live", (*bench).liveStack}, {"fleet", (*bench).fleet}, {"backend", (*bench).backend},
	{"aws", (*bench).liveAWS}, {"growth", (*bench).shapes},
}

func main() {
	log.SetFlags(0)
	only := flag.String("only", "", "sections to run, joined by commas: state, scaling, graphs, plans, live, fleet, backend, aws, growth")
	runs := flag.Int("runs", 5, "runs of each command, of which the median counts")
	flag.Parse()
	b := newBench(*runs)
	fmt.Printf("%s/%s, %d CPUs, whole process, median of %d. Inputs are kept in %s.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), *runs, inputs)
	for _, section := range sections {
		if *only == "" || slices.Contains(strings.Split(*only, ","), section.name) {
			section.run(b)
		}
	}
}

// inputs is ignored by git. What is there is used again, as some of it takes minutes to make.
const inputs = ".tools/bench"

func newBench(runs int) *bench {
	root, err := os.Getwd()
	check(err)
	b := &bench{dir: filepath.Join(root, inputs), tfstrata: filepath.Join(root, "bin", "tfstrata"), runs: max(runs, 1)}
	b.write("cli.tfrc", fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", filepath.Join(root, ".tools", "mirror")))
	check(os.MkdirAll(b.path("cloud"), 0o755))
	b.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "CHECKPOINT_DISABLE=1",
		"TF_CLI_CONFIG_FILE=" + b.path("cli.tfrc"), "FIXTURE_CLOUD=" + b.path("cloud"), "TFSTRATA_CACHE_DIR=" + b.path("cache"),
	}
	return b
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
