package query

import (
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// pipeline is the stages of an expression, as | joins them.
type pipeline []*gojq.Query

func stagesOf(q *gojq.Query) pipeline {
	if isPlain(q) && q.Op == gojq.OpPipe {
		return append(stagesOf(q.Left), stagesOf(q.Right)...)
	}
	return pipeline{q}
}

func (p pipeline) String() string {
	texts := []string{"."}
	for _, stage := range p {
		texts = append(texts, "("+stage.String()+")")
	}
	return strings.Join(texts, " | ")
}

// isPlain reports whether an expression defines nothing, so that its parts mean
// the same when they stand alone.
func isPlain(q *gojq.Query) bool {
	return len(q.FuncDefs)+len(q.Imports)+len(q.Patterns) == 0 && q.Meta == nil
}

// bare returns the term that is a whole expression, if it has no suffix.
func bare(q *gojq.Query, kind gojq.TermType) *gojq.Term {
	if q == nil || !isPlain(q) || q.Term == nil || q.Term.Type != kind || len(q.Term.SuffixList) > 0 {
		return nil
	}
	return q.Term
}

// argumentOf returns f for name(f), and otherwise nil.
func argumentOf(q *gojq.Query, name string) *gojq.Query {
	if term := bare(q, gojq.TermTypeFunc); term != nil && term.Func.Name == name && len(term.Func.Args) == 1 {
		return term.Func.Args[0]
	}
	return nil
}

// perElement returns f for `.[] | f` and `.[].f`.
func perElement(stages pipeline) (each pipeline, ok bool) {
	first := stages[0]
	if !isPlain(first) || first.Term == nil || first.Term.Type != gojq.TermTypeIdentity {
		return nil, false
	}
	switch suffixes := first.Term.SuffixList; {
	case len(suffixes) == 0 || !suffixes[0].Iter || slices.ContainsFunc(suffixes, isUnusual):
		return nil, false
	case len(suffixes) == 1:
		return stages[1:], true
	case suffixes[1].Index != nil:
		rest := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeIndex, Index: suffixes[1].Index, SuffixList: suffixes[2:]}}
		return append(pipeline{rest}, stages[1:]...), true
	default:
		return nil, false
	}
}

// collected returns f for `map(f)` and `[.[] | f]`, and null for `length`, which
// then has a list of the same length to count.
func collected(stages pipeline) (each, then pipeline, ok bool) {
	if f := argumentOf(stages[0], "map"); f != nil {
		return stagesOf(f), stages[1:], true
	}
	if term := bare(stages[0], gojq.TermTypeArray); term != nil && term.Array.Query != nil {
		each, ok = perElement(stagesOf(term.Array.Query))
		return each, stages[1:], ok
	}
	if term := bare(stages[0], gojq.TermTypeFunc); term != nil && term.Func.Name == "length" && len(term.Func.Args) == 0 {
		return pipeline{{Term: &gojq.Term{Type: gojq.TermTypeNull}}}, stages, true
	}
	return nil, nil, false
}

// isUnusual reports whether a suffix is anything but [] or a constant index. One
// that is computed sees the input of the whole term, and ? catches the errors
// of the whole term.
func isUnusual(suffix *gojq.Suffix) bool {
	if index := suffix.Index; index != nil {
		return nameOf(index) == "" && (index.IsSlice || bare(index.Start, gojq.TermTypeNumber) == nil)
	}
	return suffix.Optional
}

// nameOf returns the member that .name, ."name" or .["name"] selects, or "".
func nameOf(index *gojq.Index) string {
	text := index.Str
	if term := bare(index.Start, gojq.TermTypeString); term != nil && !index.IsSlice {
		text = term.Str
	}
	if text != nil && len(text.Queries) == 0 {
		return text.Str
	}
	return index.Name
}

// gateOf returns a condition that an element must meet to get past the first
// stage and that needs no attributes, or nil.
func gateOf(each pipeline) *gojq.Query {
	if len(each) == 0 {
		return nil
	}
	for condition := argumentOf(each[0], "select"); condition != nil; condition = condition.Left {
		if !readsOf(pipeline{condition}).anyAttribute() {
			return condition
		}
		if !isPlain(condition) || condition.Op != gojq.OpAnd {
			break
		}
	}
	return nil
}
