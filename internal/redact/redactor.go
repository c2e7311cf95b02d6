// Package redact keeps secrets out of everything that tfstrata prints.
//
// Terraform's marks are incomplete: a copy of a secret often has none. So a
// [Redactor] first learns the secrets from all the evidence, and then withholds
// every value that is marked, is named like a secret, holds a known one or looks
// like one.
package redact

import (
	"iter"
	"maps"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Redactor learns secrets and withholds them. It is not safe for concurrent use.
type Redactor struct {
	// secrets are searched for everywhere.
	secrets map[string]certainty
	// local holds, by address, the secrets that are too short or too plain for that.
	// Within their own object an exact copy is still withheld.
	local map[localSecret]certainty
	// open holds what the code says openly, and plainLeaves the plain words that
	// lie in a sensitive object.
	open, plainLeaves map[string]bool
	// matcher is nil from when something is learnt until the next search.
	matcher *Matcher

	names   map[string]naming
	schemas schemas
	keys    keyNumbers
	// unmarked holds what may be a secret for all that is known, with its object's
	// type, and guessed the types of which such a value was withheld.
	unmarked map[localSecret]string
	guessed  map[string]bool
}

type localSecret struct{ address, text string }

// certainty is how sure it is that a text is a secret.
type certainty uint8

const (
	// incidental: it lies in something sensitive, as a host lies beside its password.
	incidental certainty = iota + 1
	// marked: it is sensitive itself, if only by being taken from such a thing.
	marked
	// named: it is called a password, a token or the like.
	named
)

// New returns a redactor that knows no secret yet.
func New() *Redactor {
	return &Redactor{
		secrets: map[string]certainty{}, local: map[localSecret]certainty{}, open: map[string]bool{}, plainLeaves: map[string]bool{},
		names: map[string]naming{}, unmarked: map[localSecret]string{}, guessed: map[string]bool{},
	}
}

// Merge learns all that another redactor knows.
func (r *Redactor) Merge(other *Redactor) {
	for text, sure := range other.secrets {
		r.secrets[text] = max(r.secrets[text], sure)
	}
	for secret, sure := range other.local {
		r.local[secret] = max(r.local[secret], sure)
	}
	maps.Copy(r.unmarked, other.unmarked)
	maps.Copy(r.open, other.open)
	maps.Copy(r.plainLeaves, other.plainLeaves)
	for _, source := range other.schemas.sources {
		r.UseSchemas(source)
	}
	r.keys.pending = append(r.keys.pending, other.keys.pending...)
	r.matcher = nil
}

// known returns the matcher of the secrets that are searched for everywhere.
func (r *Redactor) known() *Matcher {
	if r.matcher == nil {
		r.matcher = &Matcher{}
		for text, sure := range r.secrets {
			if !r.isCoincidence(text, sure) {
				r.matcher.Add(text)
			}
		}
	}
	return r.matcher
}

// isCoincidence reports whether a text that stands elsewhere is no copy of the secret.
func (r *Redactor) isCoincidence(text string, sure certainty) bool {
	return r.open[text] && (sure == incidental || isPlain(text)) || r.plainLeaves[text] && sure < named
}

func (r *Redactor) isLocal(address, text string) bool {
	sure := r.local[localSecret{address, text}]
	return sure > incidental || sure == incidental && !r.open[text]
}

func textOf(v any) string {
	text, _ := value.Text(v)
	return text
}

// texts yields the strings and numbers in a value.
func texts(v any) iter.Seq[string] {
	return func(yield func(string) bool) {
		more := true
		value.Leaves(v, func(_ addr.Path, leaf any) {
			if _, isSwitch := leaf.(bool); !isSwitch && more {
				more = yield(textOf(leaf))
			}
		})
	}
}
