package history

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// adoptKeys migrates a file from before withheld keys were numbered. It calls them
// all (sensitive), and some of them are now printed, or the other way round. Each
// record takes the address and path of the finding that it fits.
func (e *Entry) adoptKeys() {
	if e.NumberedKeys {
		return
	}
	// What a failed run did not find, the next may.
	e.NumberedKeys = len(e.stack.Errors) == 0
	// Most records fit a finding as they are.
	exact := map[place]bool{}
	for _, finding := range e.stack.Findings {
		exact[place{finding.Rule, finding.Address, finding.Path}] = !strings.Contains(finding.Address+finding.Path, report.Redacted)
	}
	recorded := map[place]bool{}
	var unmatched []*record
	for i, r := range e.Findings {
		if at := (place{r.Rule, r.Address, r.Path}); exact[at] {
			recorded[at] = true
		} else {
			unmatched = append(unmatched, &e.Findings[i])
		}
	}
	for _, finding := range e.stack.Findings {
		if recorded[place{finding.Rule, finding.Address, finding.Path}] {
			continue
		}
		i := slices.IndexFunc(unmatched, func(r *record) bool {
			return r.Rule == finding.Rule && sameCheck(r.Check, finding.Value) && mayBeSame(r.Address, finding.Address) && mayBeSame(r.Path, finding.Path)
		})
		if i >= 0 {
			unmatched[i].Address, unmatched[i].Path = finding.Address, finding.Path
			unmatched = slices.Delete(unmatched, i, i+1)
		}
	}
}

var placeholder = regexp.MustCompile(regexp.QuoteMeta(report.Redacted) + `(?:#\d+)?`)

// mayBeSame lets what is withheld in either text stand for anything.
func mayBeSame(a, b string) bool {
	if a == b {
		return true
	}
	return slices.ContainsFunc([][2]string{{a, b}, {b, a}}, func(pair [2]string) bool {
		if !strings.Contains(pair[0], report.Redacted) {
			return false
		}
		parts := placeholder.Split(pair[0], -1)
		for i, part := range parts {
			parts[i] = regexp.QuoteMeta(part)
		}
		matches, _ := regexp.MatchString(`^`+strings.Join(parts, `.+`)+`$`, pair[1]) // an error is no match
		return matches
	})
}

// sameCheck compares as many digits as both have, since a value may have become
// secret or ceased to be.
func sameCheck(a, b string) bool {
	return a == b || a != "" && b != "" && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}
