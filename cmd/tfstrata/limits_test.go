package main

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
)

const noObjects = `{"version": 4, "terraform_version": "1.9.0", "serial": 1, "lineage": "a", "resources": []}`

// stackWith makes a folder with some files, and a state and code of no interest unless they are among them.
func stackWith(t *testing.T, files map[string]string) string {
	t.Helper()
	all := map[string]string{"terraform.tfstate": noObjects, "main.tf": "variable \"v\" {\n type = any\n}\n"}
	maps.Copy(all, files)
	return folderOf(t, all)
}

// chainOf returns locals from l0 on. Each is made of the one before, which stands for the @ in step.
func chainOf(n int, first, step string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "locals {\nl0 = %s\n", first)
	for i := range n {
		fmt.Fprintf(&text, "l%d = %s\n", i+1, strings.ReplaceAll(step, "@", fmt.Sprint("local.l", i)))
	}
	return text.String() + fmt.Sprintf("a = local.l%d\n}\n", n)
}

func TestFilesPastALimitAreRefused(t *testing.T) {
	t.Parallel()
	deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	fan := map[string]string{"main.tf": `module "a" { source = "./m0" }`, "m20/main.tf": ""}
	for i := range 20 {
		fan[fmt.Sprintf("m%d/main.tf", i)] = fmt.Sprintf("module \"a\" { source = \"../m%d\" }\nmodule \"b\" { source = \"../m%[1]d\" }\n", i+1)
	}
	for want, files := range map[string]map[string]string{
		"main.tf:2: the text is nested deeper":        {"main.tf": "locals {\na = " + deep + "\n}"},
		"a.tf.json:1: the text is nested deeper":      {"a.tf.json": `{"locals": {"a": "${` + deep + `}"}}`},
		"terragrunt.hcl:1: the text is nested deeper": {"terragrunt.hcl": "inputs = {v = " + deep + "}"},
		"too large for a settings file":               {".tfstrata.hcl": "exclude = " + strings.Repeat("!", 5000) + "true"},
		"not a valid lock file":                       {".terraform.lock.hcl": "provider \"a/b/c\" {\nversion = " + deep + "\n}"},
		"limit of 5 million words and signs":          {"main.tf": strings.Repeat("\n", 5_000_001)},
		"limit of 20,000 module calls":                fan,
		"terragrunt.hcl:3: the expression builds":     {"terragrunt.hcl": "inputs = {v = local.a}\nlocals {\na = format(\"%999999999d\", 1)\n}"},
	} {
		offline(t, "audit", "--offline", stackWith(t, files)).exits(1).complains(want)
	}
}

func TestCodePastALimitIsNamedAndTheReportIsNotOK(t *testing.T) {
	t.Parallel()
	const resource = "resource \"terraform_data\" \"a\" {\n%s\n}\n"
	dynamic := strings.Repeat("dynamic \"d\" {\nfor_each = range(1000)\ncontent {\n", 3) + strings.Repeat("}\n}\n", 3)
	for want, files := range map[string]map[string]string{
		`resource "terraform_data" "a" at main.tf:1, which makes more than the limit of 200,000 instances`: {"main.tf": fmt.Sprintf(resource, "count = 900000")},
		`module "b" at a/main.tf:1, which takes the stack past the limit of 300,000 instances`: {
			"main.tf": "module \"a\" {\nsource = \"./a\"\ncount = 2\n}", "a/main.tf": "module \"b\" {\nsource = \"../b\"\ncount = 190000\n}", "b/main.tf": fmt.Sprintf(resource, ""),
		},
		"makes more than the limit of 100,000 blocks":   {"main.tf": fmt.Sprintf(resource, dynamic)},
		"longer than the limit of 10,000":               {"main.tf": chainOf(10_100, "1", "@")},
		"has a number past the limit":                   {"main.tf": chainOf(40, "99", "@ * @")},
		"the text at terraform.tfvars:1, which is nest": {"terraform.tfvars": "v = " + strings.Repeat("(", 5000)},
	} {
		s := offline(t, "check", "--offline", "--format", "json", stackWith(t, files)).stack()
		if gaps := strings.Join(s.NotChecked, "\n"); s.Status == report.StatusOK || !strings.Contains(gaps, want) {
			t.Errorf("status %s, and %q is not among:\n%s", s.Status, want, gaps)
		}
	}
	offline(t, "check", "--offline", stackWith(t, nil), "--var", "v="+strings.Repeat("[", 5000)).shows("the text at var.v:1, which is nested deeper")
}
