package compare

import (
	"bytes"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// objects compares what stands for one object on either side.
func (c *comparison) objects(before, after *state.Object) {
	change := Object{Before: before, After: after}
	switch {
	case before == nil:
		change.Action = Added
	case after == nil:
		change.Action = Removed
	default:
		change.Attributes, change.Properties = c.attributes(before, after), c.properties(before, after)
		change.Gained, change.Lost = c.dependencies(before, after)
		change.Action = actionOf(change)
	}
	if change.Action != "" {
		c.diff.Objects = append(c.diff.Objects, change)
	}
}

// actionOf returns "" where nothing happened.
func actionOf(change Object) Action {
	before, after := change.Before, change.After
	switch {
	case before.Address != after.Address:
		return Moved
	case before.Deposed == "" && after.Deposed != "":
		return Deposed
	case len(change.Attributes)+len(change.Properties)+len(change.Gained)+len(change.Lost) == 0:
		return ""
	}
	if was, is := idOf(before), idOf(after); after.Address.Mode == addr.Managed && was != is && was != "" && is != "" {
		return Replaced
	}
	return Changed
}

func (c *comparison) attributes(before, after *state.Object) []Value {
	if bytes.Equal(before.Attributes, after.Attributes) {
		return nil
	}
	shape := c.shapes.Of(after.Provider.Source, after.Address.Mode, after.Address.Type)
	marks := value.Marks(slices.Concat(before.Sensitive, after.Sensitive))
	marked := value.IndexPaths(marks, func(mark addr.Path) addr.Path { return mark })
	var values []Value
	was, is := decodeDiffering(before.Attributes, after.Attributes)
	for _, delta := range c.deltas(value.Differ{Sensitive: []any{marked.FlagsIn(was), marked.FlagsIn(is)}}, was, is, shape) {
		sensitive := shape.At(delta.Path).Traits().Sensitive || len(marked.Overlapping(delta.Path)) > 0
		values = append(values, Value{delta.Path, delta.Before, delta.After, sensitive})
	}
	return values
}

// decodeDiffering leaves out the attributes whose text is the same, which most are.
func decodeDiffering(before, after []byte) (was, is map[string]any) {
	texts, same := map[string][]byte{}, map[string]bool{}
	for name, text := range rawjson.Members(before) {
		texts[string(name)] = text
	}
	for name, text := range rawjson.Members(after) {
		same[string(name)] = bytes.Equal(text, texts[string(name)])
	}
	differs := func(name string) bool { return !same[name] }
	return value.Attributes(rawjson.Pick(before, differs)), value.Attributes(rawjson.Pick(after, differs))
}

// deltas returns the differences of substance, and counts the others. Terraform
// writes a set in a fixed order, so another order is that of a list, unless one
// side has a legacy format: there sets go by hash, and all values are strings.
func (c *comparison) deltas(differ value.Differ, before, after any, shape *value.Shape) []value.Delta {
	upgraded := isLegacy(c.older) != isLegacy(c.newer)
	if upgraded {
		before, after = value.MapLeaves(before, asString), value.MapLeaves(after, asString)
	}
	return slices.DeleteFunc(differ.Diff(nil, before, after, shape), func(delta value.Delta) bool {
		spelling := delta.Meaning == value.Respelled || delta.Meaning == value.Reordered && upgraded
		if spelling {
			c.diff.Respelled++
		}
		return spelling
	})
}

func isLegacy(s *state.State) bool { return !s.Shown && s.Version < 4 }

func asString(leaf any, _ bool) any {
	text, _ := value.Text(leaf)
	return text
}

func (c *comparison) properties(before, after *state.Object) (list []Property) {
	if !c.sameProvider(*before.Provider, *after.Provider) {
		note(&list, "provider", before.Provider.String(), after.Provider.String())
	}
	note(&list, "tainted", strconv.FormatBool(before.Tainted), strconv.FormatBool(after.Tainted))
	legacy := isLegacy(c.older) || isLegacy(c.newer)
	// Legacy formats give deposed objects no keys.
	if before.Deposed != "" && (after.Deposed == "" || !legacy) {
		note(&list, "deposed", before.Deposed, after.Deposed)
	}
	if legacy {
		return list
	}
	note(&list, "schema_version", strconv.FormatUint(before.SchemaVersion, 10), strconv.FormatUint(after.SchemaVersion, 10))
	if c.older.Shown != c.newer.Shown {
		return list
	}
	note(&list, "create_before_destroy", strconv.FormatBool(before.CreateBeforeDestroy), strconv.FormatBool(after.CreateBeforeDestroy))
	if !slices.EqualFunc(before.Sensitive, after.Sensitive, slices.Equal) {
		note(&list, "sensitive", marksText(before.Sensitive), marksText(after.Sensitive))
	}
	// An update writes the base64 of "null" where a create wrote nothing.
	const null = "bnVsbA=="
	if strings.TrimPrefix(before.Private, null) != strings.TrimPrefix(after.Private, null) && idOf(before) == idOf(after) {
		list = append(list, Property{Name: "private"})
	}
	return list
}

func marksText(marks []addr.Path) string {
	texts := make([]string, len(marks))
	for i, mark := range marks {
		texts[i] = mark.String()
	}
	slices.Sort(texts)
	return strings.Join(slices.Compact(texts), ", ")
}

// sameProvider compares as much as both sides record.
func (c *comparison) sameProvider(a, b state.Provider) bool {
	if !strings.Contains(a.Source, "/") || !strings.Contains(b.Source, "/") {
		a.Source, b.Source = path.Base(a.Source), path.Base(b.Source)
	}
	if c.older.Shown || c.newer.Shown {
		// OpenTofu shows the providers of Terraform's registry as its own.
		const tofu, terraform = "registry.opentofu.org/", "registry.terraform.io/"
		return strings.Replace(a.Source, tofu, terraform, 1) == strings.Replace(b.Source, tofu, terraform, 1)
	}
	if isLegacy(c.older) || isLegacy(c.newer) {
		a.Module = b.Module
	}
	return a == b
}
