package remedy

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/remedy/patch"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/relpath"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// describePatch writes the patch of a draft, and gives each item its files.
func (w *work) describePatch(fix *report.Fix, d *draft) error {
	names, root := slices.Sorted(maps.Keys(d.files)), w.Checkout.Root
	if root == "" && len(names) > 0 {
		root = w.commonFolder(names)
		fix.ApplyIn = relpath.From(w.Here, root)
	}
	var whole strings.Builder
	for _, name := range names {
		text, err := w.patchOf(name, relpath.From(root, w.locate(name).path), d)
		if err != nil {
			return err
		}
		whole.WriteString(text)
	}
	fix.Patch = whole.String()
	for _, i := range w.items {
		for _, edit := range i.edits {
			if file := relpath.From(root, w.locate(edit.File).path); !slices.Contains(i.Files, file) {
				i.Files = append(i.Files, file)
			}
		}
	}
	if w.Mode != report.Revert {
		fix.Outputs = w.changedOutputs()
	}
	return nil
}

// commonFolder is where a patch applies outside a repository: here, or else in the nearest folder around the stack and the files.
func (w *work) commonFolder(names []string) string {
	holdsAll := func(dir string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !filepath.IsLocal(relpath.From(dir, w.locate(name).path)) })
	}
	if holdsAll(w.Here) {
		return w.Here
	}
	dir := w.Checkout.Dir
	for !holdsAll(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// patchOf aligns what was aligned, unless that moves a line with a secret.
func (w *work) patchOf(name, path string, d *draft) (string, error) {
	before, after := w.original.Source(name), d.files[name]
	old := w.version(name, before)
	if text, err := patch.Of(path, old, w.version(name, hcledit.File{Source: after, JSON: w.isJSON(name)}.FormatLike(before))); err == nil {
		return text, nil
	}
	return patch.Of(path, old, w.version(name, after))
}

func (w *work) isJSON(name string) bool {
	return strings.HasSuffix(name, ".json") || w.dataFiles[name] != nil
}

// version keeps out of a patch's context what nothing is known of: comments, and the values of variables that are not declared.
func (w *work) version(name string, source []byte) patch.Version {
	lines, text := w.secrets().Lines(name, source, w.isJSON(name)), string(source)
	if bytes.HasPrefix(w.source(name), byteOrderMark) {
		text = string(byteOrderMark) + text
	}
	var undeclared []hcl.Range
	if isVarFile := !isCodeFile(name) && !filepath.IsAbs(name) && w.dataFiles[name] == nil; isVarFile {
		for variable, assignment := range config.Assignments(name, source) {
			if !slices.Contains(w.Code.Root.Variables(), variable) {
				undeclared = append(undeclared, assignment.Range)
			}
		}
	}
	return patch.Version{Text: text, Privacy: func(line int) patch.Privacy {
		switch {
		case lines.Secrets[line]:
			return patch.Secret
		case lines.Comments[line] || slices.ContainsFunc(undeclared, func(at hcl.Range) bool { return at.Start.Line <= line && line <= at.End.Line }):
			return patch.Private
		default:
			return patch.Open
		}
	}}
}
