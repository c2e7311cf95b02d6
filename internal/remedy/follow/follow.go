// Package follow finds where the code decides a value, and the edit that gives it another.
//
// It works back from an argument through references, and through the functions that pass a
// value on. It returns one edit at a time: ask again with that one made, until there is none.
// It does not look at what else an edit changes.
package follow

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Code is a stack's code with all that gives values to its variables.
type Code struct {
	Tree      *config.Tree
	Inputs    config.Inputs
	Evaluator *config.Evaluator
	// Unit is nil for a plain root module.
	Unit *unit.Unit
	// Source returns a file without its byte order mark, by the name that its expressions have.
	Source func(name string) []byte
	// Position spells a line of such a file as the user knows it.
	Position func(config.Pos) string
	// Open reads a file that the code reads, for Source to return. It is nil unless a plan will
	// judge the edits, as only that shows what comes of such a file or of a data source.
	Open   func(name string) bool
	Shapes *value.Shapes
	// Fixed says why the user's files do not decide a variable, where they do not.
	Fixed map[string]string
	// Allow says why an edit must not be made, or returns nil. Another is then looked for.
	Allow func(hcledit.Edit) error

	// These are worked out once, as thousands of entries may ask for the same.
	assignments map[string]hcl.Attributes
	values      map[addr.Instance]any
	objects     map[*hclsyntax.ObjectConsExpr]writtenObject
	rules       map[addr.Resource]*value.PathIndex
	ruleLists   map[addr.Resource]hcledit.Collection
}

// remembered computes the value of a key once. It makes the map if that is nil.
func remembered[K comparable, V any](known *map[K]V, key K, compute func() V) V {
	if *known == nil {
		*known = map[K]V{}
	}
	v, has := (*known)[key]
	if !has {
		v = compute()
		(*known)[key] = v
	}
	return v
}

// Target is the value that a path of an object is to have.
type Target struct {
	Address addr.Instance
	Path    addr.Path
	// Want and Was give the object's value at Path, or at a start of it: as wanted, and as the code has led to so far.
	Want, Was func(addr.Path) any
	Shape     *value.Shape
}

// ErrAvoided is for [Code.Allow] to refuse an edit that has been tried. Any other reason is given before it.
var ErrAvoided = errors.New("no other edit gives it that value")

// deepest bounds the steps from an argument to its literal, as locals may refer to each other.
const deepest = 200

type solver struct {
	*Code
	depth int
	// legacySDK is set where a list of objects may be written as blocks.
	legacySDK bool
}

// Set returns the next edit that brings the code to a target, or nil if it needs none.
func (c *Code) Set(t Target) (*hcledit.Edit, error) {
	body, err := c.bodyOf(t.Address)
	if err != nil {
		return nil, err
	}
	body.shape = t.Shape
	return c.explain((&solver{Code: c, legacySDK: t.Shape.LegacySDK()}).member(body, t.goal(remembered(&c.values, t.Address, body.value))))
}

// Meets reports whether the code gives a target its value, and whether it can be evaluated that far.
func (c *Code) Meets(t Target) (meets, known bool) {
	body, err := c.bodyOf(t.Address)
	if err != nil {
		return false, true
	}
	code := remembered(&c.values, t.Address, body.value)
	g := t.goal(code)
	held := valueAt(code, g.path)
	return g.isMetBy(held), !isPartlyUnknown(held)
}

// goal stops at a list whose element is new or gone, as such an element is added or removed whole.
func (t Target) goal(code any) goal {
	path := t.Path
	for i, step := range path {
		_, isField := step.Field()
		isBlock := t.Shape.At(path[:i]).Traits().Block
		if (!isField || isBlock) && (valueAt(code, path[:i]) == nil || !isField && (valueAt(code, path[:i+1]) == nil || t.Want(path[:i+1]) == nil)) {
			path = path[:i]
			break
		}
	}
	g := goal{path: path, want: t.Want(path), was: t.Was(path), shape: t.Shape.At(path)}
	g.remove = g.want == nil && path[len(path)-1].Key.Kind() == addr.ForEachKey
	return g
}

// valueAt is [value.Get] for the code's values, in which a single block is a list of one and a part may be unknown.
func valueAt(code any, path addr.Path) any {
	for _, step := range path {
		if _, isField := step.Field(); isField {
			if blocks, isList := code.([]any); isList && len(blocks) == 1 {
				code = blocks[0]
			}
		}
		if code != config.UnknownText {
			code = value.Get(code, addr.Path{step})
		}
	}
	return code
}

// Delete returns the edit that takes an instance out of the code, or nil if it is not there.
func (c *Code) Delete(instance addr.Instance) (*hcledit.Edit, error) {
	site, found := c.Evaluator.SiteOf(instance)
	if !found {
		return nil, nil
	}
	s, block := &solver{Code: c}, c.Tree.Resource(instance.Resource()).Block()
	// The object may be all that an instance of its module holds. To drop a key is less than to delete a block.
	var keys, blocks []way
	for key, found := instance.Key, true; found; site, block, key, found = site.Caller() {
		if key.Kind() != addr.NoKey {
			keys = append(keys, s.deletion(site, block, key))
		} else if len(keys)+len(blocks) == 0 || c.isAlone(instance.Resource()) {
			blocks = append(blocks, s.deletion(site, block, key))
		}
	}
	return c.explain(firstOf(append(keys, blocks...)...))
}

// isAlone reports whether a resource is the only one of its module.
func (c *Code) isAlone(resource addr.Resource) bool {
	return !slices.ContainsFunc(c.Tree.Resources(), func(other *config.Resource) bool {
		return other.Address != resource && resource.Module.Contains(other.Address.Module)
	})
}

func (s *solver) deletion(site config.Site, block config.Block, key addr.Key) way {
	return func() (*hcledit.Edit, error) { return s.deleteInstance(site, block, key) }
}

func (s *solver) deleteInstance(site config.Site, block config.Block, key addr.Key) (*hcledit.Edit, error) {
	at := moduleScope(site)
	switch key.Kind() {
	case addr.ForEachKey:
		over := node{block.Argument("for_each").Expr, at}
		return s.inCollection(over, keyValue(key), goal{remove: true})
	case addr.CountKey:
		return s.count(node{block.Argument("count").Expr, at}, key.Index())
	default:
		if block.Syntax() == nil {
			return nil, inJSON(block)
		}
		return s.offer(s.file(block.Syntax().TypeRange).RemoveBlock(block.Syntax()))
	}
}

func (c *Code) bodyOf(instance addr.Instance) (body, error) {
	site, found := c.Evaluator.SiteOf(instance)
	if !found {
		return body{}, errors.New("the code at hand does not make this object")
	}
	resource := c.Tree.Resource(instance.Resource())
	return body{Block: resource.Body(), scope: repeated(site, resource.Block(), instance.Key)}, nil
}

// refusal is why a value cannot be followed further than an expression.
type refusal struct {
	why string
	at  hcl.Range
}

func (r refusal) Error() string { return r.why }

func (c *Code) explain(edit *hcledit.Edit, err error) (*hcledit.Edit, error) {
	if r, ok := errors.AsType[refusal](err); ok {
		return nil, fmt.Errorf("%s (%s)", r.why, c.Position(config.Pos{File: r.at.Filename, Line: r.at.Start.Line}))
	}
	return edit, err
}

func computed(n node) error {
	return refusal{"an expression computes it, which cannot be worked back", n.expr.Range()}
}

func inJSON(block config.Block) error {
	return refusal{"its block is in JSON syntax, which is generated as a rule", hcl.Range{Filename: block.Pos().File, Start: hcl.Pos{Line: block.Pos().Line}}}
}

func (s *solver) file(at hcl.Range) hcledit.File {
	return hcledit.File{Name: at.Filename, Source: s.Source(at.Filename), JSON: strings.HasSuffix(at.Filename, ".json")}
}

// fileOf goes by an expression's own syntax, as a JSON document may stand in a heredoc.
func (s *solver) fileOf(n node) hcledit.File {
	file := s.file(n.expr.Range())
	_, isNative := n.expr.(hclsyntax.Expression)
	_, file.Plain = n.site.(constants)
	file.JSON = !isNative
	return file
}

// offer returns an edit unless it is not allowed, or changes nothing.
func (s *solver) offer(edit hcledit.Edit) (*hcledit.Edit, error) {
	if err := s.Allow(edit); err != nil {
		return nil, err
	}
	if string(s.Source(edit.File)[edit.Start:edit.End]) == edit.Text {
		return nil, nil
	}
	return &edit, nil
}

// way is one of several places at which a value can be changed.
type way func() (*hcledit.Edit, error)

// firstOf takes the first way that is open, or else gives the reason of the first that has one.
func firstOf(ways ...way) (*hcledit.Edit, error) {
	var reasons []error
	for _, try := range ways {
		edit, err := try()
		if err == nil {
			return edit, nil
		}
		reasons = append(reasons, err)
	}
	if reasons = slices.DeleteFunc(reasons, func(err error) bool { return errors.Is(err, ErrAvoided) }); len(reasons) > 0 {
		return nil, reasons[0]
	}
	return nil, ErrAvoided
}
