// Package jq runs jq expressions. They see only the value that they are given:
// no environment, files or modules.
package jq

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/itchyny/gojq"
)

// Program is a compiled expression.
type Program struct{ code *gojq.Code }

// Compile checks an expression.
func Compile(expression string) (*Program, error) {
	query, err := gojq.Parse(expression)
	if err != nil {
		return nil, err
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return nil, err
	}
	return &Program{code}, nil
}

// Each passes each result to use.
func (p *Program) Each(ctx context.Context, input any, use func(any) error) error {
	w, done := watch(ctx)
	defer done()
	w.edges.Add(1)
	defer w.edges.Add(1)
	results := p.code.RunWithContext(w.Context, input)
	for result, more := results.Next(); more; result, more = results.Next() {
		if err, failed := result.(error); failed {
			if halt, ok := errors.AsType[*gojq.HaltError](err); ok && halt.Value() == nil {
				return nil
			}
			if cause := context.Cause(w); errors.Is(cause, ErrTooLarge) {
				return cause
			}
			return err
		}
		if err := use(result); err != nil {
			return err
		}
	}
	return nil
}

// Print writes each result as a line of JSON, or with raw, strings as they are.
func (p *Program) Print(ctx context.Context, w io.Writer, input any, raw bool) error {
	return p.Each(ctx, input, func(result any) error {
		text, isString := result.(string)
		if !raw || !isString {
			if elements := mostElements; !fits(result, deepest, &elements) {
				return ErrTooLarge
			}
			encoded, err := gojq.Marshal(result)
			if err != nil {
				return err
			}
			text = string(encoded)
		}
		_, err := fmt.Fprintln(w, text)
		return err
	})
}

// Holds reports whether any result is neither false nor null.
func (p *Program) Holds(ctx context.Context, input any) (holds bool, err error) {
	err = p.Each(ctx, input, func(result any) error {
		holds = holds || result != nil && result != false
		return nil
	})
	return holds, err
}
