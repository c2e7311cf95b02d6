package evidence

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

func TestPackedAttributesAreThoseOfTheState(t *testing.T) {
	var resources []string
	for i := range 3000 {
		resources = append(resources, fmt.Sprintf(`{"mode": %q, "type": "aws_t%d", "name": "r%d", "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]",
			"instances": [{"attributes": {
				"id": "i-%[3]d",
				"tags": {"Environment": "production", "Note": "  two\nlines"}
			}}]}`, []string{"managed", "managed", "data"}[i%3], i%2, i))
	}
	text := `{"version": 4, "resources": [` + strings.Join(resources, ",") + "]}"
	want, err := state.Read(strings.NewReader(text), state.ReadOptions{Attributes: func(addr.Instance) bool { return true }})
	if err != nil {
		t.Fatal(err)
	}
	var stack Stack
	visited := 0
	if stack.State, err = state.Read(strings.NewReader(text), stack.PackAttributes(state.ReadOptions{Visit: func(*state.Object) { visited++ }})); err != nil {
		t.Fatal(err)
	}
	i := 0
	for object := range stack.ObjectsWithAttributes() {
		if object.Address != want.Objects[i].Address || !bytes.Equal(object.Attributes, want.Objects[i].Attributes) {
			t.Fatalf("%s has %s, want %s", object.Address, object.Attributes, want.Objects[i].Attributes)
		}
		if isPlain := stack.State.Objects[i].Attributes != nil; isPlain != (object.Address.Mode == addr.Data) {
			t.Fatalf("%s is kept in plain text: %t", object.Address, isPlain)
		}
		i++
	}
	if i != len(want.Objects) || visited != i {
		t.Errorf("%d objects were yielded and %d visited, want %d", i, visited, len(want.Objects))
	}
	other := &state.State{Objects: []state.Object{{Attributes: []byte(`{"id":"other"}`)}}}
	if got := stack.AttributesOf(other, 0).Unpack(nil); string(got) != `{"id":"other"}` {
		t.Errorf("the object of another state has %s", got)
	}
}
