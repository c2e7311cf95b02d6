package addr

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var validInstances = []string{
	`aws_vpc.main`,
	`data.aws_ami.base[0]`,
	`module.svc["b.c"].aws_cloudwatch_log_group.this`,
	`module.a[10].module.b["x]y"].data.t.n["q\"uote\n"]`,
	`module.module.t.module`,
	`t.n["$${not} %%{templates}"]`,
	`t.größe["日本"]`,
	`t.n[""]`,
}

func TestInstanceRoundTrip(t *testing.T) {
	for _, text := range validInstances {
		instance, err := ParseInstance(text)
		if err != nil || instance.String() != text {
			t.Errorf("ParseInstance(%s) = %s, %v", text, instance, err)
		}
	}
}

func TestInvalidInstances(t *testing.T) {
	for _, text := range []string{"", "t", "module.a", "module.a[0]", "data.t", "t.n.attr", "t.n[1.5]", "t.n[-1]", "t.n[0][1]", "t[0].n", `t.n["x`, "t.n.*"} {
		if instance, err := ParseInstance(text); err == nil {
			t.Errorf("ParseInstance(%q) = %s, want an error", text, instance)
		}
	}
}

func TestResourceHasNoKeys(t *testing.T) {
	resource, err := ParseResource(`module.a["module.x"].module.b[0].data.t.n[3]`)
	if want := "module.a.module.b.data.t.n"; err != nil || resource.String() != want {
		t.Errorf("got %s, %v; want %s", resource, err, want)
	}
	if diff := cmp.Diff([]string{"a", "b"}, resource.Module.Calls()); diff != "" {
		t.Error(diff)
	}
}

func TestOrderIsNumeric(t *testing.T) {
	want := []string{"t.n", "t.n[2]", "t.n[10]", `t.n["a"]`, "data.t.n", "module.m[2].t.n", "module.m[2].module.x.t.n", "module.m[10].t.n"}
	var instances []Instance
	for _, text := range slices.Backward(want) {
		instance, _ := ParseInstance(text)
		instances = append(instances, instance)
	}
	slices.SortFunc(instances, Instance.Compare)
	for i, instance := range instances {
		if instance.String() != want[i] {
			t.Errorf("place %d holds %s, want %s", i, instance, want[i])
		}
	}
}

func TestPlainOrderIsThatOfTheCalls(t *testing.T) {
	keys := []Key{{}, IntKey(1), IntKey(2), IntKey(10), IntKey(19), StringKey(""), StringKey("1"), StringKey("10"), StringKey("a"), StringKey("a b"), StringKey("[2"), StringKey("[10")}
	modules := []ModuleInstance{{}}
	for _, name := range []string{"a", "a-b", "a1", "a10", "a2", "B"} {
		for _, key := range keys {
			module := ModuleInstance{}.Child(Call{name, key})
			modules = append(modules, module, module.Child(Call{"a", key}))
		}
	}
	for _, a := range modules {
		for _, b := range modules {
			if got, want := a.Compare(b), compareCalls(a.Calls(), b.Calls()); got != want {
				t.Errorf("%s against %s: got %d, want %d", a, b, got, want)
			}
		}
	}
}

func TestModuleContains(t *testing.T) {
	net := Module{}.Child("net")
	if !net.Contains(net.Child("a")) || !(Module{}).Contains(net) || net.Contains(Module{}.Child("network")) {
		t.Error("Contains must match whole names only")
	}
}

func TestPathContains(t *testing.T) {
	for _, c := range []struct {
		outer, inner string
		want         bool
	}{
		{"tags", `tags["a"]`, true},
		{"tags.a", `tags["a"]`, true},
		{`tags["a"]`, "tags", false},
		{"rule[0]", "rule[1].port", false},
		{"rule[0]", `rule["0"]`, false},
	} {
		outer, _ := ParsePath(c.outer)
		inner, _ := ParsePath(c.inner)
		if got := outer.Contains(inner); got != c.want {
			t.Errorf("%s contains %s = %v", c.outer, c.inner, got)
		}
	}
}

// FuzzParse checks that whatever parses prints as text that parses to the same.
func FuzzParse(f *testing.F) {
	for _, text := range validInstances {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if path, err := ParsePath(text); err == nil {
			// The leading space forces the HCL parser, which the fast path must agree with.
			if again, err := ParsePath(" " + path.String()); err != nil || !slices.Equal(path, again) {
				t.Fatalf("%q printed as %q, which parses to %v, %v", text, path, again, err)
			}
		}
		if instance, err := ParseInstance(text); err == nil {
			if again, err := ParseInstance(instance.String()); err != nil || again != instance {
				t.Fatalf("%q printed as %q, which parses to %v, %v", text, instance, again, err)
			}
		}
	})
}
