package analysis

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"regexp"

	"github.com/tfstrata/tfstrata/internal/report"
)

// generated matches an id that a service made up, or that spells out its account.
var generated = regexp.MustCompile(`[0-9a-fA-F]{8}|\d{6}|^/|^projects/|://`)

func (a analysis) identities() {
	for object, identity := range a.Owners() {
		if object.Deposed != "" {
			continue
		}
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d", path.Base(object.Provider.Source), object.Address.Type, identity.ID, identity.Region, identity.Parent))
		a.out.Identities = append(a.out.Identities, report.Identity{
			Address: object.Address.String(), Digest: hex.EncodeToString(sum[:12]), ByName: !identity.Global && !generated.MatchString(identity.ID),
		})
	}
}
