package drift_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/drift"
)

// lossCase is a group whose rules change. Each sibling is one entry of a plan's JSON.
type lossCase struct {
	name, before, after string
	siblings, drifted   []string
	rogue               bool
}

func (c lossCase) check(t *testing.T) {
	t.Helper()
	group := func(rules string) string { return `{"id": "sg-1", "region": "r", "ingress": [` + rules + `]}` }
	drifted := fmt.Sprintf(`{"address": "aws_security_group.g", "change": {"actions": ["update"], "before": %s, "after": %s}}`, group(c.before), group(c.after))
	plan, err := drift.ReadPlan(strings.NewReader(fmt.Sprintf(`{"format_version": "1.2", "planned_values": {},
		"resource_drift": [%s], "prior_state": {"values": {"root_module": {"resources": [%s]}}}}`,
		strings.Join(append(c.drifted, drifted), ","), strings.Join(c.siblings, ","))))
	if err != nil {
		t.Fatal(err)
	}
	changes := drift.Classify(drift.Input{Refresh: plan, Schemas: setSchemas}).Changes
	changes = slices.DeleteFunc(changes, func(c drift.Change) bool { return c.Address.Name != "g" })
	if len(changes) == 0 || slices.ContainsFunc(changes, drift.Change.Outside) != c.rogue {
		t.Errorf("%s: got %+v, want something left over: %t", c.name, changes, c.rogue)
	}
}

func TestTheOldElementOfAnEditedSibling(t *testing.T) {
	const current = `{"rule_no": 100, "port": 444}`
	sibling := func(identity string) []string {
		return []string{`{"address": "aws_rule.r", "values": {"security_group_id": "sg-1", "rule_number": 100, "port": 444}, "identity": ` + identity + `}`}
	}
	const keyed = `{"security_group_id": "sg-1", "region": "r", "rule_number": 100}`
	for _, c := range []lossCase{
		{"the same key", `{"rule_no": 100, "port": 443}`, current, sibling(keyed), nil, false},
		{"another key", `{"rule_no": 90, "port": 444}`, current, sibling(keyed), nil, true},
		{"the key in another field", `{"rule_no": 90, "port": 100}`, current, sibling(keyed), nil, true},
		{"no identity", `{"rule_no": 100, "port": 443}`, current, sibling("null"), nil, true},
		{"only the parent's identity", `{"rule_no": 100, "port": 443}`, current, sibling(`{"security_group_id": "sg-1"}`), nil, true},
		{"a part that no element shows", `{"rule_no": 100, "port": 443}`, current, sibling(`{"rule_number": 100, "id": "sgr-1"}`), nil, true},
	} {
		c.check(t)
	}
}

func TestAnElementThatASiblingLost(t *testing.T) {
	values := func(source, more string) string {
		return fmt.Sprintf(`{"security_group_id": "sg-1", "port": 443, "cidr": %q%s}`, source, more)
	}
	standing := []string{`{"address": "aws_rule.a", "values": ` + values("a", "") + `}`}
	deleted := `{"address": "aws_rule.b", "change": {"actions": ["delete"], "before": ` + values("b", "") + `}}`
	respelled := `{"address": "aws_rule.a", "change": {"actions": ["update"], "before": ` + values("a", "") + `, "after": ` + values("a", `, "tags": {}`) + `}}`
	for _, c := range []lossCase{
		{"one of two folded rules was deleted", `{"port": 443, "cidrs": ["a", "b"]}`, `{"port": 443, "cidrs": ["a"]}`, standing, []string{deleted}, false},
		{"the sibling has not noticed", `{"port": 443, "cidrs": ["a"]}`, "", standing, []string{respelled}, true},
	} {
		c.check(t)
	}
}
