package document

import (
	"regexp"
	"strings"
)

var (
	// People leave passwords unescaped, on which net/url gives up.
	userInfo = regexp.MustCompile(`://[^:/@]*:(.+)@`)
	portOnly = regexp.MustCompile(`^\d+[/?]`)
	// A data source name has no scheme. Its network, port or database tells it from
	// user:ann@example.com, and from image:tag@sha256:digest.
	dataSource = regexp.MustCompile(`^[\w.-]+:(.+)@(?:\w*\([^)]*\)|[\w.-]*/\w|[\w.-]+:\d{2,5}(?:$|[/?]))`)
)

// readURL returns the password of a URL or a data source name, and the parts of
// a URL as [Words]. Its query is read as any other assignments are.
func readURL(text string) (documents []any) {
	if strings.ContainsAny(text, " \t\n") {
		return nil
	}
	_, rest, isURL := strings.Cut(text, "://")
	credentials := dataSource
	if isURL {
		credentials = userInfo
		var parts Words
		for part := range strings.FieldsFuncSeq(rest, func(c rune) bool { return strings.ContainsRune("/:@?&#", c) }) {
			parts = append(parts, part)
		}
		documents = append(documents, parts)
	}
	if match := credentials.FindStringSubmatch(text); match != nil && !portOnly.MatchString(match[1]) {
		documents = append(documents, map[string]any{"password": match[1]})
	}
	return documents
}
