package capture

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/capture/git"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/relpath"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// ownFiles tells which files are the stack's own to change.
type ownFiles struct {
	*Gatherer
	checkout *evidence.Checkout
}

// read takes a file from where Terraform runs.
func (f *ownFiles) read(name string) ([]byte, error) {
	return config.Dir(f.dir, f.dataDir).ReadFile(name)
}

// varFile returns a file that a flag names, or nil.
func (f *ownFiles) varFile(name string) *config.VarFile {
	if at := slices.IndexFunc(f.checkout.VarFiles, func(file config.VarFile) bool { return file.Name == name }); at >= 0 {
		return &f.checkout.VarFiles[at]
	}
	return nil
}

// isData reports whether a file is one that a function reads.
func (f *ownFiles) isData(name string) bool {
	return f.Code.Sources[name] == nil && f.varFile(name) == nil && !filepath.IsAbs(name)
}

// find returns the real path of a file, and the content that was planned.
func (f *ownFiles) find(name string) (file string, content []byte, err error) {
	file, content = filepath.Join(estate.RealPath(f.dir), name), f.Code.Sources[name]
	switch {
	case content == nil && f.varFile(name) != nil:
		return estate.RealPath(file), f.varFile(name).Source, nil
	case filepath.IsAbs(name) && content == nil:
		return estate.RealPath(name), f.checkout.UnitSource, nil
	case filepath.IsAbs(name):
		return estate.RealPath(name), content, nil
	case content == nil:
		content, err = f.read(name)
	}
	if f.unit != nil && err == nil {
		file, err = f.originOf(name)
		file = filepath.Join(f.checkout.Dir, file)
	}
	return estate.RealPath(file), content, err
}

func (f *ownFiles) question() estate.Question {
	return estate.Question{Own: &estate.Member{Dir: f.checkout.Dir}, Name: f.shown(f.checkout.Dir)}
}

// shown spells a path as the patch does.
func (f *ownFiles) shown(file string) string {
	return relpath.From(cmp.Or(f.checkout.Root, f.checkout.Dir), file)
}

func (f *ownFiles) locate(name string) (string, error) {
	if config.IsDownloaded(name) {
		return "", downloaded(f.Code, name)
	}
	file, content, err := f.find(name)
	if err != nil {
		return "", err
	}
	if onDisk, err := os.ReadFile(file); err != nil || !bytes.Equal(onDisk, content) {
		return "", fmt.Errorf("it is decided in %s, which is generated, or has changed since it was read", path.Base(name))
	}
	if f.checkout.Root != "" && !filepath.IsLocal(f.shown(file)) {
		return "", fmt.Errorf("it is decided in %s, which is outside the repository", f.shown(file))
	}
	uses := func(m *estate.Member) bool { return m.Reads(file) || f.isData(name) && m.HasCodeAround(file) }
	if users := f.Estate.Others(f.question(), uses); len(users) > 0 {
		return "", fmt.Errorf("it is decided in %s, which other stacks share: %s", f.shown(file), report.List(users, 3))
	}
	return file, nil
}

// caveats says who else may read a file, as nothing records with which -var-file another stack is run, and whether git sees it.
func (f *ownFiles) caveats(ctx context.Context, name string) (notes []string) {
	file, content, _ := f.find(name) // it has been located
	assigned := slices.Collect(maps.Keys(config.Assignments(name, content)))
	mayRead := func(m *estate.Member) bool {
		declares := func(variable string) bool { return slices.Contains(assigned, variable) }
		return f.isData(name) || f.varFile(name) != nil && m.Code != nil && slices.ContainsFunc(m.Code.Root.Variables(), declares)
	}
	if others := f.Estate.Others(f.question(), mayRead); len(others) > 0 && !filepath.IsLocal(relpath.From(f.checkout.Dir, file)) {
		notes = append(notes, fmt.Sprintf("%s lies outside the stack. Check that no other stack reads it, such as %s.", f.shown(file), report.List(others, 3)))
	}
	if git.Ignores(ctx, file, f.Driver.Env) {
		notes = append(notes, fmt.Sprintf("Git ignores %s, so its edit will be in no commit.", f.shown(file)))
	}
	return notes
}

// originOf returns the path from a unit's folder of what a file in its working copy is copied from.
func (g *Gatherer) originOf(name string) (string, error) {
	written, own := g.Unit.Files[name], g.unit.OwnFiles()[name]
	switch {
	case written.Generated:
		return "", fmt.Errorf("it is decided in %s, which Terragrunt generates (%s)", name, written.Pos)
	case own != "":
		return own, nil
	case g.Unit.Module == "":
		return "", fmt.Errorf("it is decided in the unit's source, which is downloaded (%s)", g.Unit.Source)
	default:
		return path.Join(g.Unit.Module, name), nil
	}
}

func downloaded(code *config.Tree, name string) error {
	if call := code.CallThatDownloads(name); call != nil {
		return fmt.Errorf("it is decided inside %s, which is downloaded (%s)", call.Address, call.Pos)
	}
	return errors.New("it is decided inside a module that is downloaded")
}
