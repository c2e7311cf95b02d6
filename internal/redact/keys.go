package redact

import (
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/addr"
)

var quotedKey = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]`)

// keyNumbers keeps apart the keys that read alike once their secrets are withheld.
// A digest would do that too, but lets a guess be confirmed.
type keyNumbers struct {
	// pending are addresses whose keys are numbered before any other.
	pending []iter.Seq[string]
	printed map[string]string
	counts  map[string]int
}

// LearnAddresses makes the numbers of withheld keys the same in every report on
// these objects, whichever of them it names.
func (r *Redactor) LearnAddresses(addresses iter.Seq[string]) {
	r.keys.pending = append(r.keys.pending, addresses)
}

// Key withholds the secrets in the key of an instance or a map. The second key to
// read as (sensitive) is (sensitive)#2.
func (r *Redactor) Key(key string) string {
	if !r.isSecretKey(key) {
		return key
	}
	for _, earlier := range r.pendingKeys() {
		r.number(earlier)
	}
	return r.number(key)
}

func (r *Redactor) isSecretKey(key string) bool {
	return !strings.Contains(key, report.Redacted) && r.isSecretString("", key) || r.known().within(key)
}

func (r *Redactor) pendingKeys() (keys []string) {
	for _, addresses := range r.keys.pending {
		for address := range addresses {
			for _, quoted := range quotedKey.FindAllString(address, -1) {
				if key := unquoteKey(quoted); r.isSecretKey(key) {
					keys = append(keys, key)
				}
			}
		}
	}
	r.keys.pending = nil
	slices.Sort(keys)
	return keys
}

func (r *Redactor) number(key string) string {
	if printed, ok := r.keys.printed[key]; ok {
		return printed
	}
	printed := r.known().Replace(key, report.Redacted)
	if r.isSecretString("", strings.ReplaceAll(printed, report.Redacted, "_")) { // by its looks, or in an encoding
		printed = report.Redacted
	}
	if r.keys.printed == nil {
		r.keys.printed, r.keys.counts = map[string]string{}, map[string]int{}
	}
	r.keys.counts[printed]++
	if n := r.keys.counts[printed]; n > 1 {
		printed += "#" + strconv.Itoa(n)
	}
	r.keys.printed[key] = printed
	return printed
}

// Address withholds the secrets in the keys of the addresses and paths in a text.
func (r *Redactor) Address(text string) string {
	if !strings.Contains(text, `["`) {
		return text
	}
	return quotedKey.ReplaceAllStringFunc(text, func(quoted string) string {
		key := unquoteKey(quoted)
		if printed := r.Key(key); printed != key {
			return addr.StringKey(printed).String()
		}
		return quoted
	})
}

func unquoteKey(quoted string) string {
	if strings.ContainsAny(quoted, `\$%`) {
		if path, err := addr.ParsePath("a" + quoted); err == nil {
			return path[1].Key.Name()
		}
	}
	return quoted[2 : len(quoted)-2]
}
