package unit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// Place is a folder that a stack file generates.
type Place struct {
	Dir string
	// Source is the folder that it is copied from, or "" where that is not on this disk.
	Source string
	// Stack is set where it is a stack in its turn.
	Stack bool
	// Home is the folder of the outermost stack file.
	Home   string
	Pos    config.Pos
	values cty.Value
	// autoincludes is set where the stack file adds blocks to the unit.
	autoincludes bool
}

// expansion is what one stack file generates.
type expansion struct {
	places []*Place
	err    error
}

// Places returns what the stack file in a folder generates, and what its stacks do in their
// turn. With an error, it returns as many as could be told.
func (r *Reader) Places(dir string) (places []*Place, err error) {
	x := r.expand(dir)
	err = x.err
	for _, place := range x.places {
		places = append(places, place)
		switch {
		case !place.Stack:
		case r.IsStack(place.Dir):
			inner, innerErr := r.Places(place.Dir)
			places, err = append(places, inner...), cmp.Or(err, innerErr)
		default:
			err = cmp.Or(err, fmt.Errorf("%s: the stack's source is not on this disk; run `terragrunt stack generate` to fetch it", place.Pos))
		}
	}
	return places, err
}

// placeOf returns nil unless a stack file above a folder generates it.
func (r *Reader) placeOf(dir string) *Place {
	for above := dir; above != filepath.Dir(above); {
		above = filepath.Dir(above)
		for _, place := range r.expand(above).places {
			if place.Dir == dir {
				return place
			}
		}
	}
	return nil
}

func (r *Reader) expand(dir string) *expansion {
	if x := r.stacks[dir]; x != nil {
		return x
	}
	x := &expansion{}
	r.stacks[dir] = x
	if !r.IsStack(dir) {
		return x
	}
	s, err := r.open(filepath.Join(dir, StackFile), dir, new([]*scope), 0)
	if err != nil || strings.Count(dir, StackDir) > deepest {
		x.err = cmp.Or(err, fmt.Errorf("%s generates itself; point its source elsewhere", r.Locate(dir)))
		return x
	}
	for _, file := range *s.visited {
		for _, b := range slices.Concat(file.file.children("unit"), file.file.children("stack")) {
			place := file.place(b)
			if place.Dir == "" {
				x.err = fmt.Errorf("%s: only Terragrunt can tell the path of %q", place.Pos, b.label)
			} else {
				x.places = append(x.places, place)
			}
		}
	}
	return x
}

func (s *scope) place(b *block) *Place {
	place := &Place{
		Stack: b.kind == "stack", Home: s.dir, Pos: config.Pos{File: b.at.Filename, Line: b.at.Start.Line},
		values: s.eval(b.args["values"]), autoincludes: len(b.children("autoinclude")) > 0,
	}
	if outer := s.placeOf(s.dir); outer != nil {
		place.Home = outer.Home
	}
	base := filepath.Join(s.dir, StackDir)
	if s.text(b.args["no_dot_terragrunt_stack"]) == "true" {
		base = s.dir
	}
	if path := s.text(b.args["path"]); isKnown(path) {
		place.Dir = under(base, path)
	}
	// The source of a stack within a stack starts from where that is written.
	if source := s.text(b.args["source"]); isLocal(source) {
		place.Source = s.Locate(under(s.dir, source))
		if !s.exists(place.Source) {
			place.Source = under(s.Locate(s.dir), source)
		}
	}
	return place
}

// remoteSource matches the start of a URL, or of a shorthand for one.
var remoteSource = regexp.MustCompile(`^(\w+::|\w{2,}:/|\w+@|[\w-]+(\.[\w-]+)+/)`)

func isLocal(source string) bool { return isKnown(source) && !remoteSource.MatchString(source) }
