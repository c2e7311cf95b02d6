package selector_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/tf/selector"
)

func TestASetAgreesWithALookAtEach(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() selector.Selector {
		oneOf := func(texts ...string) string { return texts[random.IntN(len(texts))] }
		var steps []string
		for range random.IntN(3) {
			steps = append(steps, oneOf("module.a", "module.b")+oneOf("", "[0]", `["0"]`))
		}
		if len(steps) == 0 || random.IntN(3) > 0 {
			steps = append(steps, oneOf("t.a", "t.b", "data.t.a")+oneOf("", "[0]", "[1]"))
		}
		s, err := selector.Parse(strings.Join(steps, "."))
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	for range 500 {
		var set selector.Set
		var all []selector.Selector
		for range random.IntN(6) {
			s := draw()
			set.Add(s)
			all = append(all, s)
		}
		for range 20 {
			s := draw()
			want := slices.ContainsFunc(all, func(other selector.Selector) bool { return other.Contains(s) || s.Contains(other) })
			if got := set.Nests(s); got != want {
				t.Fatalf("%v nests %v: got %t, want %t", all, s, got, want)
			}
		}
	}
}
