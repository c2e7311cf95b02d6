package compare

import "github.com/tfstrata/tfstrata/state"

// Summary is all that [Judge] needs of a snapshot. It holds no secret, so it
// can be stored.
type Summary struct {
	Lineage string
	Serial  uint64
	// Digest is equal for equal content, as [state.State.Digest] is, and ""
	// where that is not known.
	Digest string
	// Managed counts the current objects of managed instances.
	Managed int
}

// Summarize sums a snapshot up. For it to have a Digest, read it with one.
func Summarize(s *state.State) Summary {
	return Summary{Lineage: s.Lineage, Serial: s.Serial, Digest: s.Digest, Managed: s.Counts().Managed}
}

// Anomaly is something that no ordinary apply does to a state.
type Anomaly string

// The anomalies.
const (
	LineageChanged Anomaly = "lineage-changed" // another history took the state's place
	SerialRollback Anomaly = "serial-rollback" // an earlier snapshot came back
	SerialConflict Anomaly = "serial-conflict" // the same serial has other content
	Shrunk         Anomaly = "state-shrunk"    // more than half of the managed instances are gone
)

// Judge returns what is wrong with one snapshot following another. Serials
// compare only within a lineage. A state that had no lineage gains one when it
// is next written, which is no change of lineage.
func Judge(older, newer Summary) []Anomaly {
	var found []Anomaly
	switch {
	case older.Lineage != newer.Lineage:
		if older.Lineage != "" {
			found = append(found, LineageChanged)
		}
	case newer.Serial < older.Serial:
		found = append(found, SerialRollback)
	case newer.Serial == older.Serial && older.Digest != newer.Digest && older.Digest != "" && newer.Digest != "":
		found = append(found, SerialConflict)
	}
	if 2*newer.Managed < older.Managed {
		found = append(found, Shrunk)
	}
	return found
}

// anomalies judges by the differences that were found in place of digests,
// which would tell a legacy state from its own upgrade.
func (c *comparison) anomalies() []Anomaly {
	older, newer := Summarize(c.older), Summarize(c.newer)
	if c.older.Shown || c.newer.Shown {
		return Judge(Summary{Managed: older.Managed}, Summary{Managed: newer.Managed})
	}
	older.Digest, newer.Digest = "same", "same"
	if !c.diff.Empty() {
		newer.Digest = "other"
	}
	return Judge(older, newer)
}
