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
	// Terraform pushes no encrypted file, and over no state that it cannot read. And only a stack says where it pushes to.
	isEncrypted := good.Version.Content == evidence.Encrypted
	pushes := !isEncrypted && current.Version.Content != evidence.Damaged && b.Dir != ""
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
	capture := shell.Join("tfstrata", "capture", good.Version.URL) + evidence.FlagsText(b.Run.Flags, " --%s ") + ` --output "$dir/good"`
	if b.Unit && current.Version.Content != evidence.Damaged { // only Terragrunt has the unit's settings and role
		capture = "terragrunt exec --in-download-dir -- " + capture
	}
	if pushes { // another shell may lead Terraform to another state
		capture = evidence.InWorkspace(b.Run.Workspace) + capture + " --state-of ."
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
	run := b.Run
	variables := slices.DeleteFunc(slices.Clone(run.Flags), func(f evidence.Flag) bool { return f.Name == "backend-config" })
	push := evidence.InWorkspace(run.Workspace) + run.Program + " state push" + evidence.FlagsText(variables, " -%s=")
	if b.Unit {
		push = evidence.InWorkspace(run.Workspace) + "terragrunt run -- state push"
	} else if !run.Initialised {
		// Init refuses a workspace that is gone, which the push then makes again.
		workspace, flags := run.Workspace, evidence.FlagsText(run.Flags, " -%s=")
		if workspace != "" && current.Version.Content == evidence.Deleted {
			workspace = "default"
		}
		if run.Reconfigure && flags != "" {
			flags = " -reconfigure" + flags
		}
		commands = append(commands, evidence.InWorkspace(workspace)+run.Program+" init"+flags)
	}
	plain, forced := push+" "+renumbered, push+" -force "+renumbered
	switch {
	case current.isState() && current.Lineage != good.Lineage:
		return append(commands, forced)
	case !current.isState() && strings.HasPrefix(b.URL, "s3:"):
		// A push over nothing gets a new lineage and serial 1. The other backends create an empty state first.
		return append(commands, plain, forced)
	default:
		return append(commands, plain)
	}
}
