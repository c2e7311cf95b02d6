// Package query runs a jq expression over the instances of a state.
//
// The list of all instances is many times the size of the state, so it is built
// only for an expression that needs it. Most take one instance at a time, and
// read a few of its fields.
package query

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/sys/jq"
	"github.com/tfstrata/tfstrata/state"
)

// keepLimit is how many bytes of attributes are kept to save a second reading.
const keepLimit = 16 << 20

// Query is an expression, which may run over several states.
type Query struct {
	// each runs on every instance. Its results are printed, or if there is a
	// then, are the list that then runs on.
	each, then *jq.Program
	reads      *reads
	// gate, if any, holds for every instance for which each does anything.
	gate      *jq.Program
	gateReads *reads
}

// Compile checks an expression, and works out how little it needs.
func Compile(expression string) (*Query, error) {
	parsed, err := gojq.Parse(expression)
	if err != nil {
		return nil, err
	}
	whole, err := jq.Compile(expression)
	if err != nil {
		return nil, err
	}
	// A halt ends the whole run, and would end only that of one instance.
	if stages := stagesOf(parsed); !strings.Contains(expression, "halt") {
		if each, ok := perElement(stages); ok {
			return newQuery(each, nil)
		}
		if each, then, ok := collected(stages); ok {
			program, err := jq.Compile(then.String())
			if err != nil {
				return nil, err
			}
			return newQuery(each, program)
		}
	}
	return newQuery(nil, whole)
}

func newQuery(each pipeline, then *jq.Program) (q *Query, err error) {
	q = &Query{then: then, reads: readsOf(each)}
	if q.each, err = jq.Compile(each.String()); err != nil {
		return nil, err
	}
	if gate := gateOf(each); gate != nil {
		q.gateReads = readsOf(pipeline{gate})
		q.gate, err = jq.Compile(gate.String())
	}
	return q, err
}

// passes lets an error through, for each to meet in its turn.
func (q *Query) passes(ctx context.Context, v view, object *state.Object) bool {
	if q.gate == nil {
		return true
	}
	holds, err := q.gate.Holds(ctx, v.instance(object, nil, q.gateReads))
	return holds || err != nil
}

// ReadsIdentity reports whether the expression may see the identity of an object.
func (q *Query) ReadsIdentity() bool { return q.reads.has("identity") }

// Input is one state for a query.
type Input struct {
	// Stack and Workspace go on each instance, unless Stack is "".
	Stack, Workspace string
	State            *state.State
	// Revisit passes each of its objects with its attributes, until visit reports false.
	Revisit func(ctx context.Context, visit func(object *state.Object, attributes []byte) bool) error
	// Redactor is nil where secrets are revealed.
	Redactor *redact.Redactor

	query *Query
	// kept holds attributes by the number of their object.
	kept          map[int][]byte
	visited, size int
}

// NewInput returns an input that has yet to visit its state.
func (q *Query) NewInput() *Input { return &Input{query: q, kept: map[int][]byte{}} }

// Visit takes the objects of the first reading, when the secrets are not all
// known yet, and keeps the attributes that are likely to be needed.
func (in *Input) Visit(ctx context.Context, object *state.Object) {
	limit := keepLimit
	if in.Stack != "" { // there may be hundreds
		limit /= 16
	}
	if q := in.query; q.reads.anyAttribute() && in.size < limit && q.passes(ctx, view{Input: in}, object) {
		in.kept[in.visited] = bytes.Clone(object.Attributes)
		in.size += len(object.Attributes)
	}
	in.visited++
}

// Failure is an error of the expression. It may quote what the expression saw.
type Failure struct{ error }

// Unwrap returns the error of the expression.
func (f Failure) Unwrap() error { return f.error }

// Print writes each result as a line of JSON, or with raw, strings as they are.
func (q *Query) Print(ctx context.Context, w io.Writer, inputs []*Input, raw bool) error {
	ctx, done := jq.Watch(ctx)
	defer done()
	if q.then == nil {
		return q.instances(ctx, inputs, func(instance any) error { return q.each.Print(ctx, w, instance, raw) })
	}
	list := []any{}
	err := q.instances(ctx, inputs, func(instance any) error {
		return q.each.Each(ctx, instance, func(result any) error {
			list = append(list, result)
			return nil
		})
	})
	if err != nil {
		return err
	}
	return failure(q.then.Print(ctx, w, list, raw))
}

func failure(err error) error {
	if err == nil {
		return nil
	}
	return Failure{err}
}

func (q *Query) instances(ctx context.Context, inputs []*Input, use func(any) error) error {
	for _, in := range inputs {
		if err := q.instancesOf(ctx, in, use); err != nil {
			return err
		}
	}
	return nil
}

// instancesOf passes on those that pass the gate, in the order of the file.
func (q *Query) instancesOf(ctx context.Context, in *Input, use func(any) error) error {
	v, objects := view{in, in.Redactor}, in.State.Objects
	if in.visited != len(objects) { // a reading that was given up has shifted the numbers
		in.kept = nil
	}
	var wanted []int
	allKept := true
	for i := range objects {
		if q.passes(ctx, v, &objects[i]) {
			wanted, allKept = append(wanted, i), allKept && in.kept[i] != nil
		}
	}
	var err error
	next := func(object *state.Object, attributes []byte) bool {
		if object == &objects[wanted[0]] {
			wanted, err = wanted[1:], failure(use(v.instance(object, attributes, q.reads)))
		}
		return err == nil && len(wanted) > 0
	}
	if !allKept && q.reads.anyAttribute() {
		in.kept = nil
		readErr := in.Revisit(ctx, next)
		return errors.Join(err, readErr)
	}
	for len(wanted) > 0 && next(&objects[wanted[0]], in.kept[wanted[0]]) {
		continue
	}
	return err
}
