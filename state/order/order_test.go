package order_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

// objects parses lines of an address and then its recorded dependencies.
func objects(t *testing.T, lines ...string) []*state.Object {
	t.Helper()
	var list []*state.Object
	for _, line := range lines {
		words := strings.Fields(line)
		address, err := addr.ParseInstance(words[0])
		if err != nil {
			t.Fatal(err)
		}
		object := &state.Object{Address: address}
		for _, word := range words[1:] {
			dependency, err := addr.ParseResource(word)
			if err != nil {
				t.Fatal(err)
			}
			object.Dependencies = append(object.Dependencies, &dependency)
		}
		list = append(list, object)
	}
	return list
}

func TestDestroy(t *testing.T) {
	for name, c := range map[string]struct{ objects, want []string }{
		"nothing": {},
		"a chain names only the nearest dependent": {
			[]string{"x.net", "x.subnet[10] x.net", "x.subnet[2] x.net", "x.vm x.net x.subnet"},
			[]string{"1 x.vm []", "2 x.subnet[2] [x.vm]", "2 x.subnet[10] [x.vm]", "3 x.net [x.subnet]"},
		},
		"what is not destroyed delays nothing": {
			[]string{"x.a x.gone data.x.b x.a", "x.b"},
			[]string{"1 x.a []", "1 x.b []"},
		},
		"instances of one module are independent": {
			[]string{"module.m[0].x.a", "module.m[1].x.a", "module.m[1].x.b module.m.x.a"},
			[]string{"1 module.m[0].x.a []", "1 module.m[1].x.b []", "2 module.m[1].x.a [module.m.x.b]"},
		},
		"a cycle shares one wave": {
			[]string{"x.a x.b x.base", "x.b x.a", "x.base", "x.top x.a"},
			[]string{"1 x.top []", "2 x.a [x.b x.top] cyclic", "2 x.b [x.a] cyclic", "3 x.base [x.a]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, step := range order.Destroy(objects(t, c.objects...)) {
				line := fmt.Sprint(step.Wave, " ", step.Object.Address, " ", step.After)
				if step.Cyclic {
					line += " cyclic"
				}
				got = append(got, line)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestDestroyOrdersALongChain(t *testing.T) {
	lines := make([]string, 20000)
	for i := range lines {
		lines[i] = fmt.Sprintf("x.r%d x.r%d", i, i+1)
	}
	chain := objects(t, lines...)
	slices.Reverse(chain)
	for i, step := range order.Destroy(chain) {
		if step.Wave != i+1 || step.Object.Address.Name != fmt.Sprint("r", i) {
			t.Fatalf("step %d is %s in wave %d", i, step.Object.Address, step.Wave)
		}
	}
}

func TestDependents(t *testing.T) {
	staying := objects(t, "x.z x.gone x.kept module.m.x.a", "x.free x.kept", "module.m[0].x.b module.m.x.a", "module.m[1].x.b module.m.x.a")
	var got []string
	for _, dependent := range order.Dependents(staying, objects(t, "x.gone", "module.m[1].x.a")) {
		got = append(got, fmt.Sprint(dependent.Object.Address, " ", dependent.On))
	}
	if diff := cmp.Diff([]string{"x.z [x.gone module.m.x.a]", "module.m[1].x.b [module.m.x.a]"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
