package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/sys/shell"
)

// The files of a restore hold secrets, so they go to a private folder outside the repository.
const (
	downloaded = `"$dir/good/state.json"`
	renumbered = `"$dir/restore.tfstate"`
)

// restoreCommands returns those that make a version the current state again, or nil if there are none.
func restoreCommands(b *evidence.Backend, good *write, writes []*write) []string {
	current := writes[len(writes)-1]
	// Terraform pushes no encrypted file, and over no state that it cannot read.
	isEncrypted := good.Version.Content == evidence.Encrypted
	pushes := !isEncrypted && current.Version.Content != evidence.Damaged
	if good.Version.ID == "" || good.Version.URL == "" || !pushes && b.Upload == nil {
		return nil
	}
	var commands []string
	if b.Dir != "" && b.Dir != "." {
		commands = append(commands, shell.Join("cd", b.Dir))
	}
	if b.Disk.DropDigest != nil || !pushes && b.DropDigest != nil {
		commands = append(commands, shell.Join(b.DropDigest...))
	}
	capture := shell.Join("tfstrata", "capture", good.Version.URL) + backendConfig(b.Run, " --backend-config ") + ` --output "$dir/good"`
	if b.Unit && current.Version.Content != evidence.Damaged { // only Terragrunt has the unit's settings and role
		capture = inWorkspace(b.Run.Workspace) + "terragrunt exec --in-download-dir -- " + capture
	}
	commands = append(commands, "dir=$(mktemp -d)", capture)
	file := downloaded
	if !isEncrypted {
		// Above every serial that was used, so that no two versions share one. jq would round large numbers.
		serial := slices.MaxFunc(writes, func(a, b *write) int { return cmp.Compare(a.Serial, b.Serial) }).Serial + 1
		file = renumbered
		commands = append(commands, fmt.Sprintf(`sed '1,/"serial"/s/"serial": *%d/"serial": %d/' %s > %s`, good.Serial, serial, downloaded, file))
	}
	if pushes {
		commands = append(commands, pushCommands(b, good, current)...)
	} else {
		at := slices.Index(b.Upload, evidence.UploadFile)
		commands = append(commands, shell.Join(b.Upload[:at]...)+" "+file+" "+shell.Join(b.Upload[at+1:]...))
	}
	return append(commands, `rm -r "$dir"`)
}

func pushCommands(b *evidence.Backend, good, current *write) (commands []string) {
	run, force := b.Run, ""
	if current.isState() && current.Lineage != good.Lineage {
		force = "-force "
	}
	if b.Unit {
		return []string{inWorkspace(run.Workspace) + "terragrunt run -- state push " + force + renumbered}
	}
	if !run.Initialised {
		// Init refuses a workspace that is gone, which the push then makes again.
		workspace, flags := run.Workspace, backendConfig(run, " -backend-config=")
		if workspace != "" && current.Version.Content == evidence.Deleted {
			workspace = "default"
		}
		if run.Reconfigure && flags != "" {
			flags = " -reconfigure" + flags
		}
		commands = append(commands, inWorkspace(workspace)+run.Program+" init"+flags)
	}
	return append(commands, inWorkspace(run.Workspace)+run.Program+" state push "+force+renumbered)
}

func inWorkspace(name string) string {
	if name == "" {
		return ""
	}
	return "TF_WORKSPACE=" + shell.Join(name) + " "
}

// backendConfig has the shell ask for what may be a secret, by the setting's name in capitals.
func backendConfig(run evidence.Invocation, flag string) (flags string) {
	for _, setting := range run.BackendConfig {
		if setting.Withheld == "" {
			flags += flag + shell.Join(setting.Text)
		} else {
			flags += fmt.Sprintf(`%s"%s=${%s:?}"`, flag, setting.Withheld, strings.ToUpper(setting.Withheld))
		}
	}
	return flags
}
