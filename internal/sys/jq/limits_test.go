package jq

import (
	"errors"
	"io"
	"testing"
)

func TestAnExpressionThatBuildsWithoutEndIsRefused(t *testing.T) {
	expressions := []string{`reduce range(20000) as $i (0; [.])`}
	if !testing.Short() {
		expressions = append(expressions, `[range(1e9) | "x" * (1000000 + .)]`, `reduce range(60) as $i (0; [., .])`)
	}
	for _, expression := range expressions {
		program, err := Compile(expression)
		if err == nil {
			err = program.Print(t.Context(), io.Discard, nil, false)
		}
		if !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: %v", expression, err)
		}
	}
}
