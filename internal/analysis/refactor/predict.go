package refactor

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// predict stands in for a plan as far as the HCL can be evaluated. It cannot
// tell an update from a replacement, which only the provider knows.
func (c *checker) predict(all map[objectKey]*change) {
	arguments := map[addr.Resource][]string{}
	for _, block := range c.Code.Resources() {
		if block.Address.Mode != addr.Managed {
			continue
		}
		arguments[block.Address] = block.Arguments()
		instances, known := c.evaluator.Instances(block.Address)
		if !known {
			c.Unexpanded = append(c.Unexpanded, block.Address)
		}
		for _, instance := range instances {
			if key := (objectKey{address: instance}); all[key] == nil {
				all[key] = &change{address: instance, previous: instance, action: create}
			}
		}
	}
	imports := c.evaluator.Imports()
	unnamed := map[addr.Resource]bool{}
	for _, ch := range all {
		block := c.block(ch.address.Resource())
		switch kind, lacks := c.evaluator.Lacks(ch.address); {
		case block == nil || ch.action != keep && ch.action != create:
		case lacks:
			ch.action, ch.reason = destroy, report.KeyGone
			if kind == addr.CountKey {
				ch.reason = report.CountShrunk
			}
		default:
			if c.evaluate(ch, block, arguments[block.Address]); c.mayShiftUnseen(ch) {
				unnamed[block.Address] = true
			}
			ch.settle()
		}
		if id, listed := imports.IDs[ch.address]; ch.action == create && (listed || imports.Unexpanded[ch.address.Resource()]) {
			ch.action, ch.imported, ch.importID = keep, true, id
		}
		if ch.action != keep {
			ch.load()
		}
	}
	c.Unnamed = slices.SortedFunc(maps.Keys(unnamed), addr.Resource.Compare)
}

// mayShiftUnseen reports whether an element of a counted list gets its name from
// outside both the code and other resources, as from a file.
func (c *checker) mayShiftUnseen(ch *change) bool {
	if unknown, _ := ch.unknown.(map[string]any); len(unknown) == 0 {
		return false
	}
	name := identifier(ch.address.Type, ch.before)
	if lists, _ := countedLists(ch.address); name == "" || ch.known(name) || len(lists) == 0 {
		return false
	}
	return !slices.ContainsFunc(c.dependencies(ch.address.Resource()), func(d config.Dependency) bool {
		return d.Argument == name && d.On.Mode == addr.Managed
	})
}

// load decodes all attributes of a predicted change. That is put off for the
// objects that stay as they are, which are nearly all of a large state.
func (ch *change) load() {
	if ch.stored == nil || ch.planned != nil || ch.loaded {
		return
	}
	written := ch.after
	ch.before, ch.loaded = value.Attributes(ch.stored.Attributes), true
	if ch.action != destroy && ch.action != forget {
		ch.after = map[string]any{}
		maps.Copy(ch.after, ch.before)
		maps.Copy(ch.after, written)
	}
}

// ignores reports whether ignore_changes covers an argument or a part of it.
func ignores(block *config.Resource, argument string) bool {
	path := addr.Path{value.Member(argument)}
	return covers(block.Ignores, path) || slices.ContainsFunc(block.Ignores, func(rule config.Ignore) bool { return path.Contains(rule.Path) })
}

// evaluate gives a change the values of the code's arguments.
func (c *checker) evaluate(ch *change, block *config.Resource, arguments []string) {
	if ch.stored != nil {
		ch.before = value.Attributes(rawjson.Pick(ch.stored.Attributes, func(name string) bool { return slices.Contains(arguments, name) }))
	}
	unknown, sensitive := map[string]any{}, map[string]any{}
	ch.after, ch.unknown, ch.sensitive = map[string]any{}, unknown, sensitive
	for _, name := range arguments {
		path := addr.Path{value.Member(name)}
		if ignores(block, name) && ch.action == keep {
			continue
		}
		switch v := c.evaluator.ValueLike(ch.address, path, ch.before[name]); v.Status {
		case config.Known:
			ch.after[name], sensitive[name] = value.Overlay(v.JSON, ch.before[name], nil), v.Sensitive
		case config.Unknown:
			unknown[name] = true
		case config.Unset:
		}
	}
}

// settle draws the action from the evaluated arguments.
func (ch *change) settle() {
	switch {
	case ch.action == create:
	case ch.object.Tainted:
		ch.action = replace
	case len(ch.changed()) > 0:
		ch.action = update
	default:
		ch.before, ch.after, ch.unknown, ch.sensitive = nil, nil, nil, nil
	}
}
