package facts

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Change is what will happen to one object. It comes from the plan, or is
// predicted from the code, so that each rule is written once for both.
type Change struct {
	Address addr.Instance
	Deposed string
	// Previous is the address in state, before any moved block.
	Previous addr.Instance
	// Object has the new address, and Stored is the entry in raw state. Either may be nil.
	// Neither holds the attributes of a managed object: see [Facts.Recorded].
	Object, Stored *state.Object
	Action         planjson.Action
	Reason         report.Reason
	// Before and After are attributes. For a prediction, see [Change.LoadAttributes].
	// Changes share the values in them, so none may be changed.
	Before, After map[string]any
	// Unknown and Sensitive are trees of flags.
	Unknown, Sensitive any
	// Planned is nil for a prediction.
	Planned *tfjson.ResourceChange
	// ImportID is the id, if known, of an object that is Imported, as the target of an import block is.
	ImportID string
	Imported bool

	loaded bool
	// stored holds the attributes of Stored.
	stored storedAttributes
	// recorded caches [Facts.Recorded].
	recorded map[string]any
}

func (ch *Change) String() string { return ch.Address.String() }

// InUse reports whether an address has an object both before and after the apply.
func (ch *Change) InUse() bool {
	return ch.Action != planjson.Create && !ch.Action.Vacates() && ch.Deposed == "" && !ch.Imported && ch.Address.Mode == addr.Managed
}

// Known reports whether an attribute's new value is known before the apply.
func (ch *Change) Known(name string) bool {
	return !value.FlaggedWithin(ch.Unknown, addr.Path{value.Member(name)})
}

// Changed returns the attributes that get another value that is known.
func (ch *Change) Changed() (names []string) {
	for name, after := range ch.After {
		if ch.Known(name) && !value.Equal(ch.Before[name], after, nil) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// ForcedBy returns the attributes that force a replacement.
func (ch *Change) ForcedBy() []addr.Path {
	if ch.Planned == nil {
		return nil
	}
	return planjson.ReplacePaths(ch.Planned.Change)
}

// LoadAttributes decodes all attributes of a predicted change. That is put off for
// the objects that stay as they are, which are nearly all of a large state.
func (ch *Change) LoadAttributes() {
	if ch.Stored == nil || ch.Planned != nil || ch.loaded {
		return
	}
	written := ch.After
	ch.Before, ch.loaded = ch.stored.decode(), true
	if !ch.Action.Vacates() {
		ch.After = make(map[string]any, len(ch.Before))
		maps.Copy(ch.After, ch.Before)
		maps.Copy(ch.After, written)
	}
}

// Recorded returns the attributes of an object as state holds them, before any refresh.
// They are shared, and must not be changed.
func (f *Facts) Recorded(ch *Change) map[string]any {
	switch {
	case ch.recorded != nil:
	case ch.stored.exist() && ch.loaded && ch.Planned == nil: // a plan's Before is refreshed
		return ch.Before
	case ch.stored.exist() && ch.Action == planjson.NoOp:
		return ch.stored.glance()
	case ch.stored.exist():
		ch.recorded = ch.stored.decode()
	case f.drifted()[ch.String()] != nil:
		ch.recorded = f.drifted()[ch.String()]
	default:
		ch.recorded = ch.Before
	}
	return ch.recorded
}

// beforeDrift returns what a plan says that state held, for each object that the refresh changed.
func (f *Facts) beforeDrift() map[string]map[string]any {
	before := map[string]map[string]any{}
	if f.Normal != nil {
		for _, change := range f.Normal.JSON.ResourceDrift {
			if change.DeposedKey == "" {
				before[change.Address], _ = change.Change.Before.(map[string]any)
			}
		}
	}
	return before
}

// Tagging matches the names of attributes that describe an object without tying it to anything.
var Tagging = regexp.MustCompile(`(?:^|_)(?:tags?|labels?|annotations)(?:_all)?$`)

// Identifier returns the attribute that names an object in the outside world, or "".
func Identifier(typeName string, attributes map[string]any) string {
	names := []string{"name", "identifier", "filename"}
	words := strings.Split(typeName, "_")
	for i := 1; i < len(words); i++ {
		stem := strings.Join(words[i:], "_")
		names = append(names, stem+"_name", stem+"_identifier")
		// The bucket of an aws_s3_bucket is its id. The member of a google_project_iam_member is not.
		if id, hasID := attributes["id"].(string); !hasID || attributes[stem] == any(id) {
			names = append(names, stem)
		}
	}
	for _, name := range names {
		text, _ := attributes[name].(string)
		if _, isDocument := value.Document(text); text != "" && !isDocument {
			return name
		}
	}
	return ""
}
