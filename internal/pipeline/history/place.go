package history

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// place is an address and a path as the history stores them: with secret keys withheld.
type place struct {
	Address string `json:"address"`
	Path    string `json:"path"`
	// Key is two digits of a digest of the true place, where a part of it is withheld.
	// The number of a withheld key changes as others come and go, and this does not.
	Key string `json:"key,omitempty"`
}

// stored returns the form in which a true place is stored.
func (o *Observation) stored(at report.Place) place {
	p := place{Address: o.printed(at.Address), Path: o.printed(at.Path)}
	if p.withheld() {
		p.Key = keyOf(at)
	}
	return p
}

func keyOf(at report.Place) string { return cut(digest(at.Address+" "+at.Path), true) }

func (p place) withheld() bool { return strings.Contains(p.Address+p.Path, report.Redacted) }

// mayBe reports whether a stored place can stand for a true one. The first release stored no Key.
func (p place) mayBe(at report.Place) bool {
	return (p.Key == "" || p.Key == keyOf(at)) && patternOf(p.Address).fits(at.Address) && patternOf(p.Path).fits(at.Path)
}

var placeholder = regexp.MustCompile(regexp.QuoteMeta(report.Redacted) + `(?:#\d+)?`)

// pattern is the parts of a stored text around what is withheld, which may stand for anything.
type pattern []string

func patternOf(stored string) pattern { return placeholder.Split(stored, -1) }

func (parts pattern) fits(text string) bool {
	if len(parts) == 1 {
		return parts[0] == text
	}
	text, fits := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		_, rest, found := strings.Cut(text, part)
		text, fits = rest, fits && found
	}
	return fits && strings.HasSuffix(text, parts[len(parts)-1])
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// cut returns as much of a digest as is kept. Of a secret's that is so little
// that one guess in 256 fits, which confirms none.
func cut(digest string, secret bool) string {
	digits := 8
	if secret {
		digits = 2
	}
	return digest[:min(len(digest), digits)]
}

// sameCheck compares as many digits as both have, since a value may have become
// secret or ceased to be.
func sameCheck(a, b string) bool {
	return a == b || a != "" && b != "" && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}
