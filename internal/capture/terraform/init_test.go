package terraform_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// The steps take the stack from initialised to bare. At each one a plan must
// find nothing to change, which fails if path.module or a relative file differs.
func TestEveryStageOfInitIsReadOnly(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		stack := applied(t, bin, files{
			"main.tf":                 object + `module "net" { source = "../modules/net" }`,
			"../shared.txt":           "shared",
			"../modules/net/main.tf":  `module "deep" { source = "../deep" }`,
			"../modules/deep/main.tf": `resource "terraform_data" "p" { input = [path.module, path.root, file("../shared.txt")] }`,
		})
		opts := options(stack, bin, "TF_CLI_ARGS_init=-force-copy", "TF_LOG=trace", "TF_LOG_PATH="+filepath.Join(stack.Dir, "log"))
		for _, stage := range []struct {
			remove          string
			private, shadow bool
		}{{}, {".terraform", true, false}, {lockFile, true, true}} {
			if stage.remove != "" {
				stack.Remove(stage.remove)
			}
			withSession(t, opts, func(s *terraform.Session) {
				wantChanges(t, plan(t, s, terraform.Normal))
				state, err := s.PullState(t.Context())
				must(t, err)
				wantText(t, read(t, state), "fixture_object")
				schema, err := s.Schema(t.Context())
				must(t, err)
				wantText(t, read(t, schema), "fixture_object")

				wantText(t, read(t, s.DataDir(), "modules", "modules.json"), `"Dir":"../modules/deep"`)
				notes := strings.Join(s.Notes(), "\n")
				wantText(t, notes, "-force-copy in TF_CLI_ARGS_init", "TF_LOG, TF_LOG_PATH")
				private, shadow := filepath.Base(s.DataDir()) != ".terraform", strings.Contains(notes, "temporary folder")
				if private != stage.private || shadow != stage.shadow {
					t.Errorf("without %q: private init %v, planned in the shadow %v", stage.remove, private, shadow)
				}
			})
		}
	})
}

func TestStaleInit(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		stack := applied(t, bin, files{"main.tf": builtIn + `module "old" { source = "` + moduleArchive(t) + `" }`})

		stack.Write("new.tf", `module "new" { source = "./new" }`)
		stack.Write("new/main.tf", builtIn)
		result, notes := planOnce(t, options(stack, bin))
		wantChanges(t, result, "module.new.terraform_data.a")
		wantText(t, notes, "out of date")

		stack.Write("new.tf", object)
		result, _ = planOnce(t, options(stack, bin))
		wantChanges(t, result, "fixture_object.a")
	})
}

// moduleArchive returns the source of a module that init has to download, and
// whose resource changes if the module is moved.
func moduleArchive(t *testing.T) string {
	const code = `resource "terraform_data" "p" { input = path.module }`
	var buf bytes.Buffer
	zipped := gzip.NewWriter(&buf)
	archive := tar.NewWriter(zipped)
	must(t, archive.WriteHeader(&tar.Header{Name: "main.tf", Mode: 0o644, Size: int64(len(code))}))
	_, err := archive.Write([]byte(code))
	must(t, err)
	must(t, archive.Close())
	must(t, zipped.Close())
	return filepath.ToSlash(write(t, filepath.Join(t.TempDir(), "module.tar.gz"), buf.String()))
}

func TestProviderThatOnlyTheStateNeeds(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		const backend = "terraform {\n  backend \"local\" {}\n}\n"
		stack := applied(t, bin, files{"main.tf": backend + object})
		stack.Write("main.tf", backend)
		stack.Remove(".terraform")
		stack.Remove(lockFile)
		opts := options(stack, bin)
		opts.Backend.Type = "local"
		result, _ := planOnce(t, opts)
		wantChanges(t, result, "fixture_object.a")
	})
}

func TestUnusableLockFile(t *testing.T) {
	wrongHash := "h1:" + strings.Repeat("A", 43) + "="
	each(t, func(t *testing.T, bin tftest.Binary) {
		stack := tftest.NewStack(t, bin, files{"main.tf": object, lockFile: lockEntry("0.9.0", wrongHash)})
		result, notes := planOnce(t, options(stack, bin))
		wantChanges(t, result, "fixture_object.a")
		wantText(t, notes, "rules out a provider version")

		// A package that fails its checksum is never run.
		stack.Write(lockFile, lockEntry("1.0.0", wrongHash))
		wantText(t, failedPlan(t, options(stack, bin)).Error(), "a provider cannot be installed", "checksum")
	})
}

func lockEntry(version string, hashes ...string) string {
	list := strings.ReplaceAll(fmt.Sprintf("%q", hashes), " ", ", ")
	return fmt.Sprintf("provider %q {\n  version = %q\n  hashes = %s\n}\n", tftest.ProviderAddress, version, list)
}

// Each binary takes a provider with no host from its own registry, so the lock
// file of one is of no use to the other.
func TestStackMadeWithTheOtherBinary(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		seed := tftest.NewStack(t, bin, files{"main.tf": object})
		seed.Run("init")
		unpacked, mirror := seed.CopyProvider(), t.TempDir()
		for _, host := range []string{"registry.terraform.io", "registry.opentofu.org"} {
			dir := filepath.Join(mirror, host, "hashicorp", "fixture", "1.0.0")
			must(t, os.MkdirAll(dir, 0o755))
			must(t, os.Symlink(unpacked, filepath.Join(dir, filepath.Base(unpacked))))
		}
		stack := tftest.NewStack(t, tftest.Terraform(t), files{"main.tf": `resource "fixture_object" "a" { name = "a" }`})
		stack.Env = append(stack.Env, mirrorConfig(t, mirror))
		stack.Apply()
		result, notes := planOnce(t, options(stack, bin))
		wantChanges(t, result)
		if strings.Contains(notes, "made with Terraform") != (bin.Name == "tofu") {
			t.Errorf("notes: %s", notes)
		}
	})
}

func TestCustomDataDir(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		stack := tftest.NewStack(t, bin, files{"main.tf": object})
		stack.Env = append(stack.Env, "TF_DATA_DIR=../data")
		stack.Run("workspace", "new", "prod")
		stack.Apply()
		withSession(t, options(stack, bin), func(s *terraform.Session) {
			wantChanges(t, plan(t, s, terraform.Normal))
			if s.Workspace() != "prod" || filepath.Base(s.DataDir()) != "data" {
				t.Errorf("workspace %q and data folder %q", s.Workspace(), s.DataDir())
			}
		})
	})
}

func TestTofuVariablesReachEveryCommand(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		if bin.Name != "tofu" {
			return // only OpenTofu encrypts state
		}
		const passphrase = "passphrase=correct horse battery staple"
		stack := tftest.NewStack(t, bin, files{"main.tf": builtIn + `
variable "passphrase" {}
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = var.passphrase
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
    plan { method = method.aes_gcm.m }
  }
}`})
		stack.Run("apply", "-auto-approve", "-var", passphrase)
		opts := options(stack, bin)
		opts.Binary, opts.Vars = "", []string{passphrase}
		withSession(t, opts, func(s *terraform.Session) {
			state, err := s.PullState(t.Context())
			must(t, err)
			wantText(t, read(t, state), "terraform_data")
			wantChanges(t, plan(t, s, terraform.Normal))
		})

		opts.Vars = []string{"passphrase=not the right one at all"}
		wantText(t, failedPlan(t, opts).Error(), "cannot be decrypted")
	})
}
