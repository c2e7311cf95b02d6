package config

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// folder is the code in one folder with its override files merged in. All
// calls of a module share it.
type folder struct {
	// declared holds the blocks that have a name, by that name.
	declared map[string]*block
	locals   map[string]hcl.Expression
	// statements are the moved, removed and import blocks.
	statements   []*block
	requirements map[string]Requirement
	backend      Backend
	backendBlock *block
}

func (f *folder) add(blocks []*block, override bool) error {
	for _, b := range blocks {
		var err error
		switch b.kind {
		case "terraform":
			f.addSettings(b)
		case "locals":
			err = f.addLocals(b, override)
		case "moved", "removed", "import":
			f.statements = append(f.statements, b)
		case "check":
			err = cmp.Or(f.add(b.children("data"), override), f.declare(b.without("data"), override))
		default:
			err = f.declare(b, override)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) addLocals(b *block, override bool) error {
	for _, name := range b.names() {
		arg := b.args[name]
		if arg == nil {
			continue
		}
		if earlier := f.locals[name]; earlier != nil && !override {
			return duplicateError(posOf(arg.NameRange), "local."+name, posOf(earlier.Range()))
		}
		f.locals[name] = arg.Expr
	}
	return nil
}

func (f *folder) declare(b *block, override bool) error {
	name := b.kind + " " + strings.Join(b.labels, ".")
	if b.kind == "provider" && b.expr("alias") != nil {
		alias, _ := literalString(b.expr("alias"))
		name += "." + alias
	}
	base := f.declared[name]
	switch {
	case base != nil && override:
		f.declared[name] = overridden(base, b)
	case base != nil:
		return duplicateError(b.pos, name, base.pos)
	case override && b.kind != "provider":
		return codeError(b.pos, fmt.Sprintf("there is no %s to override", name), "declare it in an ordinary file, or delete this block")
	default:
		f.declared[name] = b
	}
	return nil
}

func duplicateError(pos Pos, name string, first Pos) error {
	return codeError(pos, fmt.Sprintf("%s is already declared at %s", name, first), "rename or delete one of the two")
}

// overridden merges a block of an override file into its base.
func overridden(base, top *block) *block {
	merged := base.overlaid(top.without("lifecycle"))
	baseRules := base.child("lifecycle")
	// Terraform accepts replace_triggered_by in an override and disregards it.
	topRules := top.child("lifecycle").without("replace_triggered_by")
	// An override can neither empty ignore_changes nor narrow `all`.
	entries, isList := elements(topRules.expr("ignore_changes"))
	if isList && len(entries) == 0 || ignoresAll(baseRules.expr("ignore_changes")) {
		topRules = topRules.without("ignore_changes")
	}
	rules := baseRules.overlaid(topRules)
	rules.kind = "lifecycle"
	return merged.overlaid(&block{blocks: []*block{rules}})
}
