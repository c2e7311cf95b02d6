package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/apparentlymart/go-versions/versions/constraints"
)

// Allows reports whether a provider version meets constraints such as
// ">= 1.2, < 2.0". Empty constraints allow any release, and a pre-release is
// allowed only by an exact constraint that names it.
//
// These are the rules for providers, where "~> 2" refuses 3.0.0. They do not
// hold for required_version.
func Allows(constraints, version string) (bool, error) {
	spec, err := parseConstraints(constraints)
	if err != nil {
		return false, err
	}
	v, err := parseVersion(version)
	if err != nil {
		return false, err
	}
	return versions.MeetingConstraints(spec).Has(v), nil
}

func parseVersion(text string) (versions.Version, error) {
	v, err := withoutPanic(versions.ParseVersion, text)
	if err != nil {
		return v, fmt.Errorf(`the version is not of the form "1.2.3": %w`, err)
	}
	return v, nil
}

func parseConstraints(text string) (constraints.IntersectionSpec, error) {
	spec, err := withoutPanic(constraints.ParseRubyStyleMulti, text)
	if err != nil {
		return nil, fmt.Errorf(`the constraints are not of the form ">= 1.2, < 2.0": %w`, err)
	}
	return spec, nil
}

// withoutPanic guards a parser of go-versions, which panics on overflow.
func withoutPanic[T any](parse func(string) (T, error), text string) (result T, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("a number is malformed or too large")
		}
	}()
	return parse(text)
}

func normaliseVersion(text string) (string, error) {
	v, err := parseVersion(text)
	return v.String(), err
}

type operator struct {
	op     constraints.SelectionOp
	prefix string
}

// operators is in the order that init gives to terms with the same version.
var operators = []operator{
	{constraints.OpGreaterThan, "> "},
	{constraints.OpGreaterThanOrEqual, ">= "},
	{constraints.OpEqual, ""},
	{constraints.OpGreaterThanOrEqualPatchOnly, "~> "},
	{constraints.OpGreaterThanOrEqualMinorOnly, "~> "},
	{constraints.OpLessThanOrEqual, "<= "},
	{constraints.OpLessThan, "< "},
	{constraints.OpNotEqual, "!= "},
}

// term is one comparison in a list of constraints.
type term struct {
	version versions.Version
	rank    int // index into operators
}

// normaliseConstraints spells constraints as init does: versions written in
// full, in rising order, without repeats.
func normaliseConstraints(text string) (string, error) {
	spec, err := parseConstraints(text)
	if err != nil {
		return "", err
	}
	terms := make([]term, len(spec))
	for i, selection := range spec {
		terms[i] = termOf(selection)
	}
	slices.SortFunc(terms, compareTerms)
	texts := make([]string, len(terms))
	for i, t := range terms {
		texts[i] = t.String()
	}
	return strings.Join(slices.Compact(texts), ", "), nil
}

func termOf(selection constraints.SelectionSpec) term {
	b := selection.Boundary.ConstrainToZero()
	return term{
		version: versions.Version{
			Major: b.Major.Num, Minor: b.Minor.Num, Patch: b.Patch.Num,
			Prerelease: versions.VersionExtra(b.Prerelease), Metadata: versions.VersionExtra(b.Metadata),
		},
		rank: slices.IndexFunc(operators, func(o operator) bool { return o.op == selection.Operator }),
	}
}

func compareTerms(a, b term) int {
	switch {
	case a.version.LessThan(b.version):
		return -1
	case b.version.LessThan(a.version):
		return 1
	}
	return cmp.Or(cmp.Compare(a.version.Metadata, b.version.Metadata), cmp.Compare(a.rank, b.rank))
}

func (t term) String() string {
	o, text := operators[t.rank], t.version.String()
	if o.op == constraints.OpGreaterThanOrEqualMinorOnly {
		// "~> 1.2" and "~> 1.2.0" differ, so this one has no third number.
		short := fmt.Sprintf("%d.%d", t.version.Major, t.version.Minor)
		text = short + strings.TrimPrefix(text, short+".0")
	}
	return o.prefix + text
}
