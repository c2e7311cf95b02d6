package events

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// change is what a call that made some drift would have to say.
type change struct {
	isDeletion, isTagging bool
	// outer is the attribute at the top level, and inner the last one of the path.
	outer, inner words
	// mapKey is set for an element of a map, such as a tag.
	mapKey string
	// text is the new value, where that is no collection. former is the old one.
	text, former string
	// isCleared is set where the new value is null, empty, false or 0.
	isCleared      bool
	added, removed []piece
}

// piece is an element of a collection or a part of a document.
type piece struct {
	// A call has to carry all of the first and, unless there is none, one of the second. A provider
	// joins the rules for one port in one element, so a list in it may be the work of several calls.
	all, oneOf []string
	name       string
}

func newChange(c drift.Change) change {
	if len(c.Path) == 0 {
		return change{isDeletion: true}
	}
	if len(c.Unread) > 0 { // what was written is the secret, not its version
		secret := wordsOf(strings.TrimSuffix(value.LastName(c.Unread[0]), "_wo"))
		return change{outer: secret, inner: secret}
	}
	ch := change{isCleared: value.IsZero(c.Actual)}
	ch.text, _ = value.Text(c.Actual)
	ch.former, _ = value.Text(c.Recorded)
	for _, step := range c.Path {
		name, isField := step.Field()
		switch {
		case !isField:
		case step.Attr == "" || ch.isTagging:
			ch.mapKey = name
		default:
			ch.addName(name)
		}
	}
	var before, after []any
	for _, detail := range c.Details {
		before, after = append(before, detail.Before), append(after, detail.After)
	}
	if _, isDocument := value.Document(c.Actual); len(c.Details) == 0 && (ch.text == "" || isDocument) && ch.former == "" {
		before, after = []any{c.Recorded}, []any{c.Actual}
	}
	ch.added, ch.removed = piecesOf(after, before), piecesOf(before, after)
	return ch
}

func (ch *change) addName(attribute string) {
	ch.isTagging = facts.Tagging.MatchString(attribute)
	name := wordsOf(attribute).withoutFillers()
	if len(name) == 0 {
		return
	}
	ch.inner = name
	if ch.outer == nil {
		ch.outer = name
	}
}

// piecesOf describes the values on one side of a change that have anything which the other side lacks.
func piecesOf(values, others []any) (pieces []piece) {
	common := map[string]bool{}
	eachText(others, func(_ addr.Path, text string) { common[text] = true })
	for _, v := range values {
		var p piece
		isNew := false
		eachText(v, func(at addr.Path, text string) {
			isNew = isNew || !common[text]
			name, isListed := "", false
			if len(at) > 0 {
				var isField bool
				name, isField = at[len(at)-1].Field()
				isListed = !isField
			}
			switch {
			case name == "id" || name == "arn": // the service makes these up
			case !isListed:
				p.all = append(p.all, text)
			case !common[text]:
				p.oneOf = append(p.oneOf, text)
			}
			if name == "name" && len(at) == 1 {
				p.name = text
			}
		})
		if isNew && len(p.all)+len(p.oneOf) > 0 {
			pieces = append(pieces, p)
		}
	}
	return pieces
}

// eachText visits the strings and numbers that are set, in JSON documents too.
func eachText(v any, visit func(addr.Path, string)) {
	value.Leaves(v, func(at addr.Path, leaf any) {
		_, isFlag := leaf.(bool)
		document, isDocument := value.Document(leaf)
		switch {
		case isDocument:
			eachText(document, func(inner addr.Path, text string) { visit(slices.Concat(at, inner), text) })
		case !isFlag && !value.IsZero(leaf):
			text, _ := value.Text(leaf)
			visit(at, text)
		}
	})
}

// fit is how closely a call fits a change.
type fit uint8

const (
	noFit fit = iota
	fitsObject
	fitsAttribute
	fitsValue
)

func (ch *change) fit(c *call, r relation) fit {
	switch {
	case ch.isDeletion && r == deletes:
		return fitsValue
	case r == refers && (ch.isDeletion || !ch.isNamedByAction(c)):
		return noFit
	case ch.isDeletion && r == writesParent:
		return noFit
	case ch.isDeletion, r == deletes && !ch.isNamedByAction(c), r == writesPart && ch.isTagging, ch.isOpposite(c):
		return fitsObject
	}
	isNamed := ch.isNamed(c)
	switch {
	case ch.isCarried(c, isNamed):
		return fitsValue
	case isNamed:
		return fitsAttribute
	default:
		return fitsObject
	}
}

func (ch *change) isNamedByAction(c *call) bool {
	return ch.outer.within(c.action) || ch.inner.within(c.action)
}

// isOpposite reports whether a call is about the rules for the other direction, which have the same values.
func (ch *change) isOpposite(c *call) bool {
	return slices.Contains(ch.outer, "ingress") && slices.Contains(c.action, "egress") || slices.Contains(ch.outer, "egress") && slices.Contains(c.action, "ingress")
}

func (ch *change) isNamed(c *call) bool {
	if ch.mapKey != "" {
		_, isKey := c.keys[ch.mapKey]
		return isKey || slices.ContainsFunc(c.parameters, func(p parameter) bool {
			return p.text == ch.mapKey && strings.Contains(strings.ToLower(p.key()), "key")
		})
	}
	for _, key := range c.keys {
		if ch.inner.resembles(key) {
			return true
		}
	}
	return ch.isNamedByAction(c)
}

// distinctive is the length from which a value is unlikely to stand in a request by chance.
const distinctive = 8

// isCarried reports whether a call sets the new value, or takes the old one away.
func (ch *change) isCarried(c *call, isNamed bool) bool {
	if c.isRemoval() {
		return ch.isCleared && ch.removed == nil && (ch.isNamedByAction(c) && ch.mapKey == "" || ch.mapKey != "" && isNamed) ||
			slices.ContainsFunc(ch.removed, func(p piece) bool { return p.isIn(c, isNamed) || p.name != "" && c.carries(p.name) })
	}
	if ch.text == "true" && c.hasVerb("enable", "start") && ch.isNamedByAction(c) {
		return true
	}
	return ch.text != "" && slices.ContainsFunc(c.parameters, func(p parameter) bool { return ch.isSetBy(c, p) }) ||
		slices.ContainsFunc(ch.added, func(p piece) bool { return p.isIn(c, isNamed) || !c.hasRequest && p.name != "" && c.carries(p.name) })
}

func (ch *change) isSetBy(c *call, p parameter) bool {
	// APIs spell constants in another case than providers do, and some give a whole path for a name.
	isEqual := p.text == ch.text || strings.EqualFold(p.text, ch.text) && !strings.EqualFold(ch.former, ch.text) && ch.mapKey == ""
	switch {
	case ch.mapKey != "":
		return isEqual && p.key() == ch.mapKey
	case isEqual && len(ch.text) >= distinctive && !p.isQuoted:
		return true
	default:
		return (isEqual || c.Cloud == evidence.GCP && strings.HasSuffix(p.text, "/"+ch.text)) && ch.inner.resembles(c.nameOf(p))
	}
}

// isIn takes one short value for chance, unless the call names the attribute too.
func (p piece) isIn(c *call, isNamed bool) bool {
	at := slices.IndexFunc(p.oneOf, c.carries)
	if !c.carriesAll(p.all) || at < 0 && len(p.oneOf) > 0 {
		return false
	}
	carried := p.all
	if at >= 0 {
		carried = append(slices.Clip(carried), p.oneOf[at])
	}
	return isNamed || len(carried) > 1 || len(carried[0]) >= distinctive
}
