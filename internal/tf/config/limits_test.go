package config_test

import (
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
