package hcledit_test

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
)

func TestAppendingAtOnceIsAsInsertingInTurn(t *testing.T) {
	list := func(source []byte) hcledit.Collection {
		expr, diags := hclsyntax.ParseExpression(source, "f", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatalf("%q: %v", source, diags)
		}
		return hcledit.File{Name: "f", Source: source}.Collection(expr)
	}
	for source, appends := range map[string]bool{
		"[a]": true, "[a,]": true, "[\n  a]": true, "[\n  a\n]": true, "[\n  a,\n]": true, "[\r\n  a\r\n]": true, "[\r\n  a,\r\n]": true,
		"[\n  a, # why\n]": true, "[\n  a # why\n]": false, "[\n  a\n\n]": false,
	} {
		var edits []hcledit.Edit
		want := []byte(source)
		for i, item := range []string{"d", "c", "b"} {
			edits = append(edits, list([]byte(source)).Append(item))
			want = hcledit.Apply(want, []hcledit.Edit{list(want).Insert(1+i, item)})
		}
		if edits[0].Appends != appends {
			t.Errorf("%q: Appends is %t", source, edits[0].Appends)
		} else if appends && string(hcledit.Apply([]byte(source), edits)) != string(want) {
			t.Errorf("%q: got %q, want %q", source, hcledit.Apply([]byte(source), edits), want)
		}
	}
}
