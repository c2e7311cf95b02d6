package follow

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// policyDocument is the one data source that is followed. It reads nothing, and only spells
// its blocks as JSON. Most policies on AWS are written with it.
const policyDocument = "aws_iam_policy_document"

// policyDocument edits the statements of one. The goal's path starts at its name.
func (s *solver) policyDocument(use node, module config.Site, g goal) (edit *hcledit.Edit, isPolicy bool, err error) {
	if len(g.path) < 2 || !strings.HasSuffix(value.LastName(g.path), "json") {
		return nil, false, nil
	}
	source, key := module.DataSource(policyDocument, g.path[0].Attr), addr.Key{}
	if len(g.path) > 2 {
		key = g.path[1].Key
	}
	want, isDocument := value.Document(g.want)
	shape := s.Shapes.Of("", addr.Data, policyDocument)
	if source == nil || !isDocument || shape == nil {
		return nil, false, nil
	}
	was, _ := value.Document(use.value())
	edit, err = s.member(body{source.Body(), repeated(module, source.Block(), key), shape}, goal{
		path: addr.Path{{Attr: "statement"}}, want: statementsOf(want), was: statementsOf(was), shape: shape.Child("statement"),
	})
	return edit, true, err
}

// statementsOf spells those of a policy as the blocks that make them.
func statementsOf(policy any) []any {
	blocks := []any{}
	for _, element := range listOf(value.Get(policy, addr.Path{{Attr: "Statement"}})) {
		statement, _ := element.(map[string]any)
		blocks = append(blocks, map[string]any{
			"sid": statement["Sid"], "effect": statement["Effect"], "condition": conditionsOf(statement["Condition"]),
			"actions": listOf(statement["Action"]), "not_actions": listOf(statement["NotAction"]),
			"resources": listOf(statement["Resource"]), "not_resources": listOf(statement["NotResource"]),
			"principals": principalsOf(statement["Principal"]), "not_principals": principalsOf(statement["NotPrincipal"]),
		})
	}
	return blocks
}

func principalsOf(principal any) []any {
	byType, _ := principal.(map[string]any)
	if principal == "*" {
		byType = map[string]any{"*": "*"}
	}
	blocks := []any{}
	for _, kind := range slices.Sorted(maps.Keys(byType)) {
		blocks = append(blocks, map[string]any{"type": kind, "identifiers": listOf(byType[kind])})
	}
	return blocks
}

func conditionsOf(condition any) []any {
	byTest, _ := condition.(map[string]any)
	blocks := []any{}
	for _, test := range slices.Sorted(maps.Keys(byTest)) {
		byVariable, _ := byTest[test].(map[string]any)
		for _, variable := range slices.Sorted(maps.Keys(byVariable)) {
			blocks = append(blocks, map[string]any{"test": test, "variable": variable, "values": listOf(byVariable[variable])})
		}
	}
	return blocks
}

// listOf reads a list, or a single value that stands for one.
func listOf(v any) []any {
	if list, isList := v.([]any); isList {
		return list
	} else if v == nil {
		return []any{}
	}
	return []any{v}
}
