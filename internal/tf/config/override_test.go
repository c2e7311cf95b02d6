package config_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// Each resource's input changes, and its plan shows which rules hold.
func TestOverridesAgreeWithPlan(t *testing.T) {
	rule := func(name, lifecycle string) string {
		return name + ": input = var.v\nlifecycle {\n" + lifecycle + "\n}"
	}
	code := files{
		"main.tf": "variable \"v\" { default = 1 }\n" + objects(
			rule("replaced", "ignore_changes = [input]"), rule("emptied", "ignore_changes = [input]"),
			rule("narrowed", "ignore_changes = all"), rule("widened", "ignore_changes = [triggers_replace]"),
			rule("beside", "ignore_changes = [input]"), rule("json", ""), rule("last", ""), rule("shadowed", ""),
			rule("quoted", `ignore_changes = ["input"]`), rule("trigger", "ignore_changes = [input]"), rule("source", ""),
		),
		"a_override.tf": objects(
			rule("replaced", "ignore_changes = [triggers_replace]"), rule("emptied", "ignore_changes = []"),
			rule("narrowed", "ignore_changes = [triggers_replace]"), rule("widened", "ignore_changes = all"),
			rule("beside", "create_before_destroy = true"), rule("last", "ignore_changes = [triggers_replace]"),
			rule("trigger", "replace_triggered_by = [T.source]"),
		),
		"override.tf.json": `{"resource": {"terraform_data": {
			"json": {"//": "note", "lifecycle": {"ignore_changes": "all"}},
			"last": {"lifecycle": [{"ignore_changes": ["input"]}]}}}}`,
		"z_override.tf":   objects(rule("shadowed", "ignore_changes = [input]")),
		"z_override.tofu": "",
		".hidden.tf":      "broken {",
		"main.tf~":        "broken {",
		"#main.tf#":       "broken {",
	}
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		stack := newStack(t, bin, code)
		stack.Apply()
		tree := loadStack(stack, bin)
		changes := plan(stack, "-var=v=2")
		equal(t, "changes", len(tree.Resources()), len(changes))
		for _, c := range changes {
			r, want := tree.Resource(resource(c.Address)), "update"
			if slices.ContainsFunc(r.Ignores, func(i config.Ignore) bool { return i.All || i.Path.Contains(path("input")) }) {
				want = "no-op"
			}
			if len(tree.Dependencies(r.Address)) > 0 {
				want = "delete create"
			}
			equal(t, c.Address, strings.Join(c.Change.Actions, " "), want)
		}
	})
}

func TestOverrideReplacesBlocksOfOneName(t *testing.T) {
	tree := load(files{
		"main.tf":     "resource \"t\" \"r\" {\na = 1\nb = local.b\nrule { x = 1 }\nkept { x = 1 }\n}\nlocals { b = 1 }",
		"override.tf": "resource \"t\" \"r\" {\na = 2\ndynamic \"rule\" {\nfor_each = [1]\ncontent { y = 2 }\n}\n}\nlocals { b = 2 }",
	})
	got := tree.Evaluator(config.Inputs{}).ValueLike(instance("t.r"), nil, nil).JSON
	equal(t, "body", decode[any](`{"a": 2, "b": 2, "rule": [{"y": 2}], "kept": [{"x": 1}]}`), got)
	equal(t, "position", "override.tf:2", tree.Resource(resource("t.r")).ArgumentPos("a").String())
}
