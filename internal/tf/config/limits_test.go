package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/tf/config"
)

func TestAHundredThousandInstancesAreWithinTheLimits(t *testing.T) {
	tree, err := config.Load(config.Memory{
		"main.tf":   []byte("module \"a\" {\nsource = \"./a\"\ncount = 100\n}"),
		"a/main.tf": []byte("resource \"a\" \"b\" {\nfor_each = {for i in range(1000) : \"k${i}\" => i}\n}"),
	}, config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	instances, known := tree.Evaluator(config.Inputs{}).Instances(tree.Resources()[0].Address)
	if len(instances) != 100_000 || !known || tree.NotEvaluated() != nil {
		t.Errorf("%d instances, known: %t, gaps: %q", len(instances), known, tree.NotEvaluated())
	}
}

func TestTheSameBlockIsPastALimitInEveryRun(t *testing.T) {
	// Either call fits the limit on instances, and both do not.
	var resources strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&resources, "resource \"t\" \"r%d\" {}\n", i)
	}
	const call = "module %[1]q {\nsource = \"./m\"\nfor_each = {for i in range(100) : i => i}\n}\noutput %[1]q { value = module.%[1]s }\n"
	tree := load(files{"m/main.tf": resources.String(), "main.tf": fmt.Sprintf(call, "a") + fmt.Sprintf(call, "b")})
	for range 40 {
		tree.Evaluator(config.Inputs{}).Secrets()
		tree.Evaluator(config.Inputs{}).Literals()
	}
	equal(t, "gaps", []string{`module "b" at main.tf:6, which takes the stack past the limit of 300,000 instances`}, tree.NotEvaluated())
}
