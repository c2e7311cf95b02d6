package estate_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

func TestAVariableFilePastTheLimitLeavesAReadInDoubt(t *testing.T) {
	root := estate.RealPath(t.TempDir())
	net, app := filepath.Join(root, "net"), filepath.Join(root, "app")
	large := filepath.Join(app, "prod.tfvars")
	const reader = `
		variable "from" { default = "../elsewhere/terraform.tfstate" }
		data "terraform_remote_state" "net" {
			backend = "local"
			config  = { path = var.from }
		}`
	err := errors.Join(
		os.Mkdir(net, 0o700), os.WriteFile(filepath.Join(net, "main.tf"), []byte(`output "id" { value = 1 }`), 0o600),
		os.Mkdir(app, 0o700), os.WriteFile(filepath.Join(app, "main.tf"), []byte(reader), 0o600),
		os.WriteFile(large, nil, 0o600), os.Truncate(large, limit.FileSize+1),
	)
	if err != nil {
		t.Fatal(err)
	}
	for name, varFiles := range map[string][]string{"given": {large}, "spare": nil} {
		finder := estate.NewFinder(estate.Surroundings{
			Around:    func(string) string { return root },
			Discover:  func(string) []string { return []string{app, net} },
			Configure: func(string) (terraform.Options, []string) { return terraform.Options{VarFiles: varFiles}, nil },
		})
		links, err := finder.Links(t.Context(), estate.Question{Own: &estate.Member{Dir: net}, Name: "net", Readers: true})
		if err != nil {
			t.Fatal(err)
		}
		if len(links.Doubtful) != 1 || links.Doubtful[0].Reader != "app" {
			t.Errorf("%s: the doubtful reads are %+v, not the one of app", name, links.Doubtful)
		}
	}
}
