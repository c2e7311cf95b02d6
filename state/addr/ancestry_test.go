package addr

import (
	"slices"
	"testing"
)

func TestAncestryIsEachModuleOnTheWay(t *testing.T) {
	for _, calls := range [][]Call{
		nil,
		{{Name: "a"}, {Name: "module"}, {Name: "b"}},
		{{Name: "a", Key: StringKey(`x"].module.y["${z}`)}, {Name: "é"}, {Name: "c", Key: IntKey(10)}},
	} {
		var want []ModuleInstance
		var module ModuleInstance
		for _, call := range calls {
			module = ModuleInstance{join(module.text, "module."+call.Name+call.Key.String()), module.module.Child(call.Name)}
			want = append(want, module)
		}
		if got := (ModuleInstance{}).Child(calls...); got != module || !slices.Equal(got.Ancestry(), want) || !slices.Equal(got.Calls(), calls) {
			t.Errorf("%s has the ancestry %v and the calls %v", got, got.Ancestry(), got.Calls())
		}
	}
}
