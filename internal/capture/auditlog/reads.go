package auditlog

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
)

// readVerbs start the names of the calls that change nothing.
var readVerbs = strings.Fields(`get list describe read head lookup search query scan select batchget batchdescribe batchcheck aggregatedlist
	check test validate verify simulate estimate preview filter download view watch assumerole decrypt encrypt generatedatakey retrieve`)

// isRead goes by the name of a call, for a record that does not say whether it only reads.
func isRead(action string) bool {
	action = strings.ToLower(action)
	return slices.ContainsFunc(readVerbs, func(verb string) bool { return strings.HasPrefix(action, verb) })
}

// isDryRun reports whether a request asks only to be checked.
func isDryRun(request []byte) bool {
	for quoted, named := range rawjson.Strings(request) {
		isFlag := bytes.EqualFold(quoted, []byte(`"dryRun"`)) || string(quoted) == `"validateOnly"` || string(quoted) == `"validate_only"`
		if isFlag && bytes.HasPrefix(bytes.TrimPrefix(named, []byte(`"`)), []byte("true")) {
			return true
		}
	}
	return false
}
