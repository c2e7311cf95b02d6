package report

import (
	"fmt"
	"strings"
)

// Count writes a number with a noun that takes an s in the plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins the first few names, and counts the rest.
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Texts prints each element of a list. The result is never nil, so that JSON
// shows an empty list.
func Texts[T fmt.Stringer](list []T) []string {
	texts := make([]string, len(list))
	for i, element := range list {
		texts[i] = element.String()
	}
	return texts
}
