package planjson

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

type someOfAPlan struct {
	Drift   []*tfjson.ResourceChange  `json:"resource_drift"`
	Changes []*tfjson.ResourceChange  `json:"resource_changes"`
	Outputs map[string]*tfjson.Change `json:"output_changes"`
	Config  *tfjson.Config            `json:"configuration"`
	Prior   struct {
		Values *tfjson.StateValues `json:"values"`
	} `json:"prior_state"`
}

func TestUnmarshalAgreesWithTheStandardLibrary(t *testing.T) {
	text, err := os.ReadFile("../../../fixtures/aws/captured/plan-normal.json")
	if err != nil {
		t.Fatal(err)
	}
	var got, want someOfAPlan
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&want); err != nil {
		t.Fatal(err)
	}
	if err := Unmarshal(text, &got); err != nil || len(got.Changes) == 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("the plans differ, and the error is %v", err)
	}
}

func TestUnmarshalRefuses(t *testing.T) {
	for _, text := range []string{`{} {}`, `{"resource_changes": [{"change": {"before": [1,`, `{"prior_state": {"values": {"root_module": {"resources": [{"values": 1}]}}}}`} {
		if Unmarshal([]byte(text), new(someOfAPlan)) == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}
