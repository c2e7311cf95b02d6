package jq_test

import (
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/sys/jq"
)

func TestPrintAndHolds(t *testing.T) {
	t.Setenv("TOKEN", "CANARY")
	for expression, want := range map[string]struct {
		printed      string
		holds, fails bool
	}{
		`.[]`:               {printed: "false\n\"<a>\"\n", holds: true},
		`.[0], null, empty`: {printed: "false\nnull\n"},
		`0, halt, 1`:        {printed: "0\n", holds: true},
		`env.TOKEN`:         {printed: "null\n"},
		`.field`:            {fails: true},
	} {
		program, err := jq.Compile(expression)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		input := []any{false, "<a>"}
		if err := program.Print(t.Context(), &out, input, false); out.String() != want.printed || (err != nil) != want.fails {
			t.Errorf("%s prints %q, %v", expression, &out, err)
		}
		if holds, err := program.Holds(t.Context(), input); holds != want.holds || (err != nil) != want.fails {
			t.Errorf("%s holds: %t, %v", expression, holds, err)
		}
	}
}
