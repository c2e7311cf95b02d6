package terraform_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// A variable that chooses a module is needed by every command that loads the code.
func TestVariableThatChoosesAModule(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		constant := map[string]string{"terraform": "const = true"}[bin.Name]
		stack := tftest.NewStack(t, bin, files{
			"main.tf":    "variable \"which\" {\ntype = string\n" + constant + "\n}\nmodule \"m\" { source = \"./${var.which}\" }\n",
			"backend.tf": tftest.NewHTTPBackend(t).Block(), "a/main.tf": builtIn, "prod.tfvars": `which = "a"`,
		})
		stack.Run("init", "-var=which=a")
		stack.Run("apply", "-auto-approve", "-var=which=a")
		readAll := func(opts terraform.Options) {
			opts.Backend.Type = "http"
			withSession(t, opts, func(s *terraform.Session) {
				wantChanges(t, plan(t, s, terraform.Normal))
				_, err := s.PullState(t.Context())
				must(t, err)
				_, err = s.Schema(t.Context())
				must(t, err)
				_, err = s.Workspaces(t.Context())
				must(t, err)
				_, err = s.PlanUnmasked(t.Context())
				must(t, err)
			})
		}
		byFlag, byFile := options(stack, bin), options(stack, bin)
		byFlag.Vars, byFile.VarFiles = []string{"which=a"}, []string{"prod.tfvars"}
		readAll(byFlag)
		stack.Remove(".terraform")
		readAll(byFile)
	})
}

func TestPluginDirIsTheOnlySourceOfProviders(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		stack := applied(t, bin, files{"main.tf": object})
		unpacked := stack.CopyProvider()
		rel, err := filepath.Rel(filepath.Join(stack.Dir, ".terraform", "providers"), unpacked)
		must(t, err)
		must(t, os.CopyFS(filepath.Join(stack.Dir, "..", "vendor", rel), os.DirFS(unpacked)))
		stack.Remove(".terraform")
		stack.Env = append(stack.Env, mirrorConfig(t, t.TempDir()))
		wantText(t, failedPlan(t, options(stack, bin)).Error(), "a provider cannot be installed")

		result, notes := planOnce(t, options(stack, bin, "TF_CLI_ARGS_init=-plugin-dir "+t.TempDir()+" -plugin-dir=../vendor"))
		wantChanges(t, result)
		wantNoText(t, notes, "Ignored")

		// A private init that stands in for a stale one looks where that one did.
		stack.Run("init", "-plugin-dir=../vendor")
		stack.Remove(".terraform/providers")
		result, _ = planOnce(t, options(stack, bin))
		wantChanges(t, result)
	})
}
