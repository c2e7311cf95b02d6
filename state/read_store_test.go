package state

import (
	"reflect"
	"testing"

	"github.com/tfstrata/tfstrata/state/addr"
)

// A field that the store did not compare would take its neighbour's value.
func TestStoreKeepsEveryField(t *testing.T) {
	full := reflect.ValueOf(Object{
		Address: addr.Instance{Name: "a"}, Deposed: "00000001", Provider: &Provider{}, Tainted: true,
		ProviderKey: addr.StringKey("eu"), SkipDestroy: true,
		CreateBeforeDestroy: true, SchemaVersion: 1, Private: "e30=", Identity: "{}", Dependencies: []*addr.Resource{{}},
		Attributes: []byte("{}"), Sensitive: []addr.Path{{}},
	})
	for i := range full.NumField() {
		name := full.Type().Field(i).Name
		if full.Field(i).IsZero() {
			t.Fatalf("this test needs a value for %s", name)
		}
		var s store
		want := make([]Object, chunkLength+2)
		reflect.ValueOf(&want[1]).Elem().Field(i).Set(full.Field(i))
		for index := range want {
			want[index].Address.Key = addr.IntKey(index)
			s.add(&want[index])
		}
		if !reflect.DeepEqual(s.objects(), want) {
			t.Errorf("objects that differ in %s do not come back as they went in", name)
		}
	}
}
