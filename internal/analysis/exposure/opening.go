package exposure

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// kind is a way of being open. Its text goes into the digests that a history stores.
type kind string

const (
	openRange    kind = "range"
	anyAction    kind = "action"
	anyPrincipal kind = "principal"
	publicGrant  kind = "grant"

	publicAccess  kind = "public"
	publicBlock   kind = "block"
	encryption    kind = "encryption"
	logging       kind = "logging"
	deletionGuard kind = "deletion"
	finalSnapshot kind = "snapshot"
)

// isSwitch reports whether a kind is a setting that is on or off, as opposed to a grant of access.
func (k kind) isSwitch() bool {
	return k != openRange && k != anyAction && k != anyPrincipal && k != publicGrant
}

// opening is one thing that an object leaves open.
type opening struct {
	kind kind
	// scope is the place of a switch, or that of a range whose ports are not known.
	scope string
	// traffic and ipv6 describe a range.
	traffic traffic
	ipv6    bool
	// action is a pattern of what a grant allows, in lower case.
	action string
	// everywhere is set for a grant on all resources, and conditional for one with a condition.
	everywhere, conditional bool
	// byTrue is set for a switch that opens by being true, so that it was closed while unset.
	byTrue bool
	// byRemoval is set for a protection whose block is gone.
	byRemoval bool
	// quotes names the object's attributes that its ports or its action are read from.
	quotes []string
}

func (o opening) digest() string {
	text := fmt.Appendf(nil, "%s|%s|%s|%d|%d|%t|%s|%t|%t",
		o.kind, o.scope, o.traffic.protocol, o.traffic.from, o.traffic.to, o.ipv6, o.action, o.everywhere, o.conditional)
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// includes reports whether an opening allows all that another does, but for its ports.
func (o opening) includes(other opening) bool {
	matches, _ := path.Match(o.action, other.action) // a malformed pattern matches nothing
	samePlace := o.scope == other.scope || other.byRemoval && strings.HasPrefix(o.scope, other.scope+".")
	return o.kind == other.kind && samePlace && o.ipv6 == other.ipv6 && (matches || o.action == other.action) &&
		(o.everywhere || !other.everywhere) && (!o.conditional || other.conditional)
}

// view is what an object leaves open, and the scopes of the switches that protect it.
type view struct {
	openings []opening
	guards   map[string]bool
}

// covers reports whether all that an opening allows is open in the view.
func (v view) covers(o opening) bool {
	var open []traffic
	for _, own := range v.openings {
		if own.includes(o) {
			open = append(open, own.traffic)
		}
	}
	return o.traffic.liesIn(open)
}

// wasClosedTo reports whether the view is known to lack an opening. A protection that is not set may never have been on.
func (v view) wasClosedTo(o opening) bool {
	return !v.covers(o) && (!o.kind.isSwitch() || o.byTrue || v.guards[o.scope])
}

// node is a value somewhere in an object.
type node struct {
	typeWords words
	// names lead to the value. enclosing has the object that holds each of them.
	names     []string
	enclosing []map[string]any
	value     any
	// inDocument is set within a JSON string.
	inDocument bool
}

func viewOf(typeName string, attributes any) view {
	v := view{guards: map[string]bool{}}
	v.visit(node{typeWords: wordsOf(typeName), value: attributes})
	return v
}

func (v *view) visit(n node) {
	if len(n.names) > 0 && !n.inDocument {
		v.addSwitch(n)
	}
	switch held := n.value.(type) {
	case map[string]any:
		if n.inDocument && held["Statement"] != nil {
			v.addPolicy(n, held["Statement"])
			return
		}
		for _, name := range slices.Sorted(maps.Keys(held)) {
			if !isFreeForm(name) {
				v.visit(n.member(held, name))
			}
		}
	case []any:
		for _, element := range held {
			n.value = element
			v.visit(n)
		}
	case string:
		v.addText(n, held)
	}
}

func (v *view) addText(n node, text string) {
	if text == "" || len(n.names) == 0 {
		return
	}
	if document, isDocument := value.Document(text); isDocument && n.allWords().has("policy", "policies") {
		n.value, n.inDocument = document, true
		v.visit(n)
		return
	}
	v.addRange(n, text)
	v.addGrant(n, text)
}

// member shares its lists with the node, so it holds only until the next member is taken.
func (n node) member(object map[string]any, name string) node {
	n.names, n.enclosing, n.value = append(n.names, name), append(n.enclosing, object), object[name]
	return n
}

func (n node) name() string { return n.names[len(n.names)-1] }

// holder returns the object that the value is a member of.
func (n node) holder() map[string]any { return n.enclosing[len(n.enclosing)-1] }

func (n node) pathWords() words { return wordsOf(strings.Join(n.names, "_")) }

// allWords returns those of the type and of the path.
func (n node) allWords() words { return slices.Concat(n.typeWords, n.pathWords()) }

// setting returns, in lower case, the nearest value around the node that has one of some names.
func (n node) setting(names ...string) string {
	for _, object := range slices.Backward(n.enclosing) {
		if text := firstText(object, names...); text != "" {
			return text
		}
	}
	return ""
}

func firstText(object map[string]any, names ...string) string {
	for _, name := range names {
		if text, _ := value.Text(object[name]); text != "" {
			return strings.ToLower(text)
		}
	}
	return ""
}

// elements reads a list, or a single value that stands for one.
func elements(v any) []any {
	list, isList := v.([]any)
	if isList || value.IsEmpty(v) {
		return list
	}
	return []any{v}
}

// texts returns the plain values among [elements], in lower case.
func texts(v any) (all []string) {
	for _, element := range elements(v) {
		if text, _ := value.Text(element); text != "" {
			all = append(all, strings.ToLower(text))
		}
	}
	return all
}
