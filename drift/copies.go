package drift

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// setting is a named value, wherever it stands.
type setting struct{ name, text string }

// askedSettings leads from each setting in an object's arguments, and from its name alone, to the argument.
type askedSettings struct {
	whole  map[setting]addr.Path
	byName map[string]addr.Path
}

// askedFor reads the arguments only once, as that parses every document in them.
func (o *object) askedFor() *askedSettings {
	if o.asked != nil {
		return o.asked
	}
	o.asked = &askedSettings{map[setting]addr.Path{}, map[string]addr.Path{}}
	for _, name := range slices.Sorted(maps.Keys(o.actual)) {
		argument := attributePath(name)
		if !o.writes(argument) || o.shape.At(argument).Traits().ReadOnly {
			continue
		}
		for _, s := range settingsIn(name, o.actual[name]) {
			o.asked.whole[s], o.asked.byName[s.name] = argument, argument
		}
	}
	return o.asked
}

// contradictedBy returns the argument that a computed value repeated before a change and no
// longer does, or nil. A Helm release shows a manual upgrade in no other way.
func (o *object) contradictedBy(delta value.Delta) addr.Path {
	asked, named := o.askedFor().whole, o.askedFor().byName
	name := value.LastName(delta.Path)
	before, after := settingsIn(name, delta.Before), settingsIn(name, delta.After)
	if _, isDocument := value.Document(delta.After); isDocument && delta.Before == nil { // the history does not keep the old value
		if at := slices.IndexFunc(after, func(s setting) bool { return asked[s] == nil && named[s.name] != nil }); at >= 0 {
			return named[after[at].name]
		}
	}
	for _, s := range before {
		stillAsked := func(now setting) bool { return now.name == s.name && asked[now] != nil }
		if asked[s] != nil && !slices.ContainsFunc(after, stillAsked) {
			return asked[s]
		}
	}
	// A document that held only what the code sets has gained something else.
	isForeign := func(s setting) bool { return asked[s] == nil }
	if _, isDocument := value.Document(delta.Before); isDocument && len(before) > 0 && !slices.ContainsFunc(before, isForeign) && slices.ContainsFunc(after, isForeign) {
		return asked[before[0]]
	}
	return nil
}

// settingsIn lists the leaves of a value by their last names. It looks into JSON and YAML,
// and takes an object with a name and a value for one setting.
func settingsIn(name string, v any) (settings []setting) {
	switch v := v.(type) {
	case nil:
	case map[string]any:
		if key, _ := v["name"].(string); key != "" && v["value"] != nil {
			return settingsIn(key[strings.LastIndex(key, ".")+1:], v["value"])
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			settings = append(settings, settingsIn(key, v[key])...)
		}
	case []any:
		for _, element := range v {
			settings = append(settings, settingsIn(name, element)...)
		}
	case string:
		var document map[string]any
		if strings.ContainsAny(v, "{\n:") && yaml.Unmarshal([]byte(v), &document) == nil {
			decoded, _ := value.Decode([]byte(value.Encode(document))) // so that its numbers are JSON's
			return settingsIn(name, decoded)
		}
		if v != "" {
			settings = append(settings, setting{name, v})
		}
	default:
		settings = append(settings, setting{name, value.LeafKey(v)})
	}
	return settings
}
