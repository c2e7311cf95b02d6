package redact

import (
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

const plantings = 600

func TestANamedSecretIsFoundInAnyDocument(t *testing.T) {
	p := tftest.NewPlanter(1)
	for range plantings {
		if text := p.Wrapped(p.Named()); !New().holdsSecret("", text) {
			t.Errorf("it would print %q", text)
		}
	}
}

func TestALeafOfAMarkedDocumentIsFoundInAnyOther(t *testing.T) {
	p := tftest.NewPlanter(2)
	for range plantings {
		r, secret := New(), p.Secret()
		marked, copied := p.Wrapped(p.Document("relay", secret)), p.Wrapped(p.Document("peer", secret))
		if r.Learn("values", marked); !r.holdsSecret("", copied) {
			t.Errorf("with %q marked, it would print %q", marked, copied)
		}
	}
}

func TestADocumentBesideAMarkedOneOfItsKindShows(t *testing.T) {
	p := tftest.NewPlanter(3)
	for range plantings {
		r := New()
		marked, harmless := p.Document("relay", p.Secret()), p.Document("relay", "smtp.example.org")
		if r.Learn("values", marked); r.holdsSecret("", harmless) {
			t.Errorf("with %q marked, it would withhold %q", marked, harmless)
		}
	}
}
