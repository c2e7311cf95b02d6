package section

import "testing"

// Add appends a section to the list until a test ends.
func Add(t *testing.T, describe func(View) []Section) {
	before := describers
	describers = append(describers, describe)
	t.Cleanup(func() { describers = before })
}
