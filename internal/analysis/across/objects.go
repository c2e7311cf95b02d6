package across

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
)

var sharedObject = report.Define(report.Rule{
	ID: "shared-object", Severity: report.Error,
	Summary: "One real object is managed by two stacks.",
	Why:     "Each apply undoes the other's, and a destroy in one takes the object from both.",
	Fix:     "Keep it in one stack. In the other, use a removed block with destroy = false, and a data source.",
})

func init() {
	register(sharedObject, compareObjects)
	pass.Register(pass.Pass{Topic: pass.Identities, Needs: evidence.Needs{State: true, Integrity: true}, Run: listIdentities})
}

// generated matches an id that a service made up, or that spells out its account.
var generated = regexp.MustCompile(`[0-9a-fA-F]{8}|\d{6}|^/|^projects/|://`)

func listIdentities(c *pass.Context) {
	for object, identity := range c.Owners() {
		if object.Deposed != "" {
			continue
		}
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d", path.Base(object.Provider.Source), object.Address.Type, identity.ID, identity.Region, identity.Parent))
		c.Out.Identities = append(c.Out.Identities, report.Identity{
			Address: object.Address.String(), Digest: hex.EncodeToString(sum[:12]), ByName: !identity.Global && !generated.MatchString(identity.ID),
		})
	}
}

// byName is the second value of a claim whose id is only a name. The first is the lineage.
const byName = "by-name"

func objectClaims(s *report.Stack) (claims []report.Claim) {
	for _, identity := range s.Identities {
		c := claim(s, sharedObject, identity.Address, identity.Digest, lineageOf(s))
		if identity.ByName {
			c.Severity, c.Values = report.Warning, append(c.Values, byName)
		}
		claims = append(claims, c)
	}
	return claims
}

// compareObjects passes over stacks on one lineage, which are reported as such.
func compareObjects(group []*report.Claim, find finder) {
	for _, c := range group {
		at := slices.IndexFunc(group, func(other *report.Claim) bool {
			return other.Title() != c.Title() && (c.Value() == "" || c.Value() != other.Value())
		})
		switch {
		case at < 0:
		case slices.Contains(c.Values, byName):
			find(c, "It has the same id as %s in %s. Unless the stacks use different accounts, both manage one object.", group[at].Address, group[at].Title())
		default:
			find(c, "The same real object is managed by %s in %s.", group[at].Address, group[at].Title())
		}
	}
}
