package sibling

import (
	"slices"
	"strings"
)

// What attribution assumes about the way providers name things.
var (
	// idAttributes hold the values by which other resources refer to an object.
	idAttributes = []string{"id", "arn", "name", "self_link", "url"}
	// referenceSuffixes follow a type's name in an argument that refers to it, as in security_group_id.
	referenceSuffixes = []string{"_id", "_name", "_arn", "_url", ""}
	// tagWords mark a sibling's own tags, which say nothing about its effect on the parent.
	tagWords = []string{"tags", "labels"}
	// genericWords are too common to relate two names.
	genericWords = []string{"id", "name"}
)

const (
	// wildcard means "any" as a port or a protocol, just as an unset value does.
	wildcard = "-1"
	// distinctiveLength is the length from which two values are unlikely to be equal by chance.
	distinctiveLength = 16
	// stemLength is how much of two words must agree, as in accelerate and acceleration.
	stemLength = 8
)

func nameParts(name string) []string { return strings.Split(name, "_") }

// sharePart reports whether two names have a part in common, singular or plural,
// that is not generic.
func sharePart(a, b []string) bool {
	return slices.ContainsFunc(a, func(part string) bool {
		singular := strings.TrimSuffix(part, "s")
		return !slices.Contains(genericWords, singular) &&
			slices.ContainsFunc(b, func(other string) bool { return strings.TrimSuffix(other, "s") == singular })
	})
}

// sameStem reports whether two names start with the same word, its ending aside.
func sameStem(a, b string) bool {
	a, b = nameParts(a)[0], nameParts(b)[0]
	return a[:min(stemLength, len(a))] == b[:min(stemLength, len(b))]
}

func isTags(attribute string) bool {
	return slices.ContainsFunc(nameParts(attribute), func(part string) bool { return slices.Contains(tagWords, part) })
}
