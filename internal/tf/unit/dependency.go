package unit

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// Dependency is a dependency block, or an entry of the paths in a dependencies block.
type Dependency struct {
	// Name is "" for one of paths.
	Name string
	// Dir is "" where it cannot be told.
	Dir string
	Pos config.Pos
	// Disabled is set by enabled = false.
	Disabled bool
}

// Use is a place where a unit reads an output of a dependency.
type Use struct {
	Dependency string
	// Output is "" where all are taken at once.
	Output string
	// Input is the one that gets the value, or "".
	Input string
	Pos   config.Pos
	// Optional is set where try, can or lookup makes up for a missing output.
	Optional bool
	// Spread is set where each output becomes the input of its name.
	Spread bool
}

// findDependencies looks at every file that was evaluated, as Terragrunt resolves the
// dependencies of one that is only read too. Of two blocks of one name, the unit's own wins.
func (u *Unit) findDependencies(own *scope) {
	for _, b := range own.file.children("locals") { // which may read further files
		for name := range b.args {
			own.local(name)
		}
	}
	seen := map[string]bool{}
	for _, s := range slices.Clone(*own.visited) {
		if seen[s.path] {
			continue
		}
		seen[s.path] = true
		for _, b := range s.file.blocks {
			u.addDependencies(s, b)
		}
		u.scanBlock(s.file.block)
	}
	if u.Place != nil && u.Place.autoincludes {
		u.Dependencies = append(u.Dependencies, Dependency{Name: "autoinclude", Pos: u.relative(u.Place.Pos)})
		u.Uses, u.OpenInputs = append(u.Uses, Use{Dependency: "autoinclude", Pos: u.relative(u.Place.Pos)}), true
	}
	slices.SortFunc(u.Uses, func(a, b Use) int { return cmp.Or(a.Pos.Compare(b.Pos), strings.Compare(a.Output, b.Output)) })
}

func (u *Unit) addDependencies(s *scope, b *block) {
	dirOf := func(path string) string {
		if !isKnown(path) {
			return ""
		} else if s.isFile(under(s.dir, path)) {
			return filepath.Dir(under(s.dir, path))
		}
		return under(s.dir, path)
	}
	switch b.kind {
	case "dependencies":
		for _, path := range textsOf(s.eval(b.args["paths"])) {
			u.Dependencies = append(u.Dependencies, Dependency{Dir: dirOf(path), Pos: u.pos(b.at)})
		}
	case "dependency":
		// With a deep merge, the unit's block may leave its path to an included one.
		if b.args["config_path"] == nil || slices.ContainsFunc(u.Dependencies, func(d Dependency) bool { return d.Name == b.label }) {
			return
		}
		d := Dependency{Name: b.label, Dir: dirOf(s.text(b.args["config_path"])), Pos: u.pos(b.at), Disabled: s.text(b.args["enabled"]) == "false"}
		u.Dependencies = append(u.Dependencies, d)
	}
}

func (u *Unit) scanBlock(b *block) {
	for name, expr := range b.args {
		if b.kind == "" && name == "inputs" {
			u.scanInputs(expr)
		} else {
			u.scan(expr, Use{})
		}
	}
	for _, child := range b.blocks {
		u.scanBlock(child)
	}
}

func (u *Unit) scanInputs(expr hcl.Expression) {
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" {
		for _, argument := range call.Args {
			u.scanInputs(argument)
		}
		return
	}
	if object, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok {
		names := namesOf(object.Traversal)
		u.note(names, object.Range(), Use{Spread: names[len(names)-1] == "outputs"})
		return
	}
	members := membersOf(expr)
	if pairs, _ := hcl.ExprMap(expr); len(members) == 0 || len(members) < len(pairs) {
		u.scan(expr, Use{})
		return
	}
	for name, member := range members {
		u.scan(member, Use{Input: name})
	}
}

// scan notes the uses in an expression. They inherit from outer what the expression around it says.
func (u *Unit) scan(expr hcl.Expression, outer Use) {
	for _, part := range nativeParts(expr) {
		switch e := part.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			u.note(namesOf(e.Traversal), e.Range(), outer)
		case *hclsyntax.FunctionCallExpr:
			u.scanCall(e, outer)
		default:
			for _, operand := range config.Operands(e) {
				u.scan(operand, outer)
			}
		}
	}
}

func (u *Unit) scanCall(call *hclsyntax.FunctionCallExpr, outer Use) {
	for i, argument := range call.Args {
		inner := outer
		inner.Optional = outer.Optional || call.Name == "can" || call.Name == "try" && i < len(call.Args)-1
		object, isName := argument.(*hclsyntax.ScopeTraversalExpr)
		if !isName || call.Name != "lookup" || i > 0 || len(call.Args) < 2 || namesOf(object.Traversal)[len(object.Traversal)-1] != "outputs" {
			u.scan(argument, inner)
			continue
		}
		key, _ := limit.Constant(call.Args[1]) // on an error it is unknown
		inner.Optional = inner.Optional || len(call.Args) > 2
		u.note(append(namesOf(object.Traversal), strings.TrimSuffix(textOf(key), config.UnknownText)), call.Range(), inner)
	}
}

// note takes dependency.NAME.outputs.OUTPUT, on its own or as a member of a file that was read.
func (u *Unit) note(names []string, at hcl.Range, use Use) {
	start := slices.Index(names, "dependency")
	if start < 0 || start+1 == len(names) {
		return
	}
	rest := slices.Concat(names[start+1:], []string{"", ""})
	if rest[1] == "outputs" || rest[1] == "" && start == 0 {
		use.Dependency, use.Output, use.Pos = rest[0], rest[2], u.pos(at)
		u.Uses = append(u.Uses, use)
	}
}
