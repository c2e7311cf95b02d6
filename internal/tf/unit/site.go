package unit

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// Site is a unit's own file, for those who follow a value through its expressions.
type Site struct{ scope *scope }

// Site returns the unit's own file. The unit must have loaded.
func (u *Unit) Site() Site { return Site{u.own} }

// File returns the absolute path of the file, as its expressions have it.
func (s Site) File() string { return s.scope.file.at.Filename }

// Inputs returns the expression of inputs, or nil.
func (s Site) Inputs() hcl.Expression { return s.scope.file.args["inputs"] }

// Eval evaluates an expression with further names, such as those of a for expression.
func (s Site) Eval(expr hcl.Expression, names map[string]cty.Value) cty.Value {
	return s.scope.evalWith(expr, names)
}

// Local returns the expression of a local value, or nil.
func (s Site) Local(name string) hcl.Expression {
	for _, b := range s.scope.file.children("locals") {
		if expr := b.args[name]; expr != nil {
			return expr
		}
	}
	return nil
}

// Reload reads the unit again, with other contents for some files, by their absolute paths.
func (u *Unit) Reload(replaced map[string][]byte) (*Unit, error) {
	return NewReader(overlay{u.reader.files, replaced}, u.reader.env, u.reader.repository).Load(u.Dir)
}

type overlay struct {
	config.Files
	replaced map[string][]byte
}

func (o overlay) ReadFile(name string) ([]byte, error) {
	if source, has := o.replaced[name]; has {
		return source, nil
	}
	return o.Files.ReadFile(name)
}
