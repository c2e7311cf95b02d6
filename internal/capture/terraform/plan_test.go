package terraform_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

func TestRefreshOnlyPlanShowsDriftWithEveryDigit(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		const big = "9007199254740993"
		stack := applied(t, bin, files{"main.tf": object + `resource "terraform_data" "n" { input = ` + big + ` }`})
		stack.Edit("a", func(o map[string]any) { o["description"] = "by hand" })
		withSession(t, options(stack, bin), func(s *terraform.Session) {
			result, err := s.Plan(t.Context(), terraform.RefreshOnly)
			must(t, err)
			wantText(t, read(t, result.JSONPath), `"resource_drift"`, "by hand", big)
			wantNoText(t, read(t, result.JSONPath), `"resource_changes"`)
			scratch, err := os.Stat(filepath.Dir(filepath.Dir(result.JSONPath)))
			must(t, err)
			if runtime.GOOS != "windows" && scratch.Mode().Perm() != 0o700 {
				t.Errorf("the scratch folder has mode %v", scratch.Mode())
			}
		})
	})
}

func TestVariablePrecedence(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		const awkward = "it's \"a\" \\n $HOME `id` (x); a|b & ü\n\tend "
		stack := tftest.NewStack(t, bin, files{
			"terraform.tfvars": "b = \"tfvars\"\nc = \"tfvars\"",
			"plan.tfvars":      "c = \"plan\"\nd = \"plan\"",
			"flag.tfvars":      "e = \"file\"\nf = \"file\"",
		})
		want := map[string]string{"a": "env", "b": "tfvars", "c": "plan", "d": "all", "e": "file", "f": awkward}
		for name := range want {
			stack.Write(name+".tf", fmt.Sprintf("variable %q {}", name))
		}
		stack.Env = append(stack.Env, "TF_VAR_a=env", "TF_VAR_b=env",
			"TF_CLI_ARGS_plan=-var c=early -var-file=plan.tfvars", `TF_CLI_ARGS=-var 'd=all' -var="e=all"`)
		opts := options(stack, bin)
		opts.VarFiles, opts.Vars = []string{"flag.tfvars"}, []string{"f=" + awkward}
		result, _ := planOnce(t, opts)
		for name, value := range want {
			if got := result.Variables[name].Value; got != value {
				t.Errorf("var.%s = %q, want %q", name, got, value)
			}
		}

		// Terraform itself agrees on the order of the two variables.
		stack.Write("out.tf", `output "d" { value = "d is ${var.d}" }`)
		wantText(t, stack.Run("plan", "-var=f=x"), "d is all")
	})
}

func TestFailedPlanIsReturnedWithItsError(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		stack := applied(t, bin, files{"main.tf": object})
		stack.Write("data.tf", `data "fixture_object" "gone" { name = "gone" }`)
		withSession(t, options(stack, bin), func(s *terraform.Session) {
			result, err := s.Plan(t.Context(), terraform.RefreshOnly)
			failure, ok := errors.AsType[*terraform.Error](err)
			if result == nil || !ok {
				t.Fatalf("Plan() = %v, %v; want both", result, err)
			}
			wantText(t, read(t, result.JSONPath), `"errored":true`)
			wantText(t, failure.Error(), "plan failed", "data.fixture_object.gone, data.tf:1")
		})
	})
}

func TestBadInput(t *testing.T) {
	const optional = `variable "v" { default = "d" }` + "\n"
	for name, c := range map[string]struct {
		files          files
		vars, varFiles []string
		want           []string
	}{
		"no code":             {want: []string{"holds no Terraform code"}},
		"missing variable":    {files: files{"main.tf": `variable "v" {}`}, want: []string{"a required variable has no value", `"v"`, "--var"}},
		"undeclared variable": {files: files{"main.tf": optional}, vars: []string{"w=hunter2"}, want: []string{"given wrongly", `"w"`}},
		"missing var file":    {files: files{"main.tf": optional}, varFiles: []string{"gone.tfvars"}, want: []string{"gone.tfvars does not exist"}},
		"malformed var file": {
			files:    files{"main.tf": optional, "bad.tfvars": `v = "hunter2`},
			varFiles: []string{"bad.tfvars"}, want: []string{"variable file is malformed", "bad.tfvars:1"},
		},
		"malformed automatic var file": {
			files: files{"main.tf": optional, "a.auto.tfvars": `v = "hunter2`, ".terraform/environment": "default"},
			want:  []string{"variable file is malformed", "a.auto.tfvars:1"},
		},
		"broken code": {files: files{"main.tf": `locals { v = "hunter2" oops }`}, want: []string{"main.tf:1"}},
		"unknown provider": {
			files: files{"main.tf": `resource "nosuch_thing" "a" {}`},
			want:  []string{"a provider cannot be installed", "nosuch"},
		},
		"unknown module":   {files: files{"main.tf": `module "m" { source = "./gone" }`}, want: []string{"a module cannot be installed"}},
		"required version": {files: files{"main.tf": `terraform { required_version = "< 1.0" }`}, want: []string{"required_version", "--binary"}},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, bin tftest.Binary) {
				opts := options(tftest.NewStack(t, bin, c.files), bin)
				opts.Vars, opts.VarFiles = c.vars, c.varFiles
				failure := failedPlan(t, opts)
				wantText(t, failure.Error(), c.want...)
				wantNoText(t, fmt.Sprint(failure, failure.Diagnostics), "hunter2", "\x1b", "tfstrata-")
			})
		})
	}
}

func TestErrorsDoNotQuoteVariables(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		stack := tftest.NewStack(t, bin, files{"terraform.tfvars": `c = { k = "from-a-file" }`, "main.tf": `
variable "a" {}
variable "b" {}
variable "c" {}
output "o" { value = [tonumber(var.a), tonumber(var.b), tonumber(var.c.k)] }`})
		opts := options(stack, bin, "TF_VAR_b=from the\nenvironment")
		opts.Vars = []string{"a=from-a-flag"}
		withSession(t, opts, func(s *terraform.Session) {
			_, err := s.Plan(t.Context(), terraform.Normal)
			failure, ok := errors.AsType[*terraform.Error](err)
			if !ok || len(failure.Diagnostics) == 0 {
				t.Fatalf("Plan() = %v, want diagnostics", err)
			}
			wantText(t, failure.Error(), "(redacted)", "main.tf:5")
			wantNoText(t, fmt.Sprint(failure, failure.Diagnostics), "from-a-", "from the")
		})
	})
}

func TestVarArgs(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	inStack := write(t, filepath.Join(dir, "prod.tfvars"), "")
	write(t, filepath.Join(dir, "plan_test.go"), "")
	inWorkingDir, err := filepath.Abs("plan_test.go")
	must(t, err)
	s, err := terraform.New(terraform.Options{
		Dir: dir, Vars: []string{"a=4"}, VarFiles: []string{"prod.tfvars", "plan_test.go"},
		Env: []string{"TF_CLI_ARGS=--var a=2", "TF_CLI_ARGS_plan=-target x.y -var=a=1", "TF_CLI_ARGS_apply=-var=a=0"},
	})
	must(t, err)
	want := []terraform.VarArg{{Assignment: "a=1"}, {Assignment: "a=2"}, {File: inStack}, {File: inWorkingDir}, {Assignment: "a=4"}}
	if got := s.VarArgs(); !slices.Equal(got, want) {
		t.Errorf("VarArgs() = %v, want %v", got, want)
	}
}

func TestNewRefusesBadOptions(t *testing.T) {
	for want, opts := range map[string]terraform.Options{
		"is not a folder": {Dir: "plan_test.go"},
		"NAME=VALUE":      {Dir: ".", Vars: []string{"hunter2"}},
		"unclosed quote":  {Dir: ".", Env: []string{"TF_CLI_ARGS=-var 'a=hunter2"}},
	} {
		_, err := terraform.New(opts)
		wantText(t, fmt.Sprint(err), want)
		wantNoText(t, fmt.Sprint(err), "hunter2")
	}
}
