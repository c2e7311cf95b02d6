package sibling

import (
	"slices"
	"strings"
	"sync"

	"github.com/jinzhu/inflection"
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
	// maxNamesakes is how many objects may share a name that still tells which one is meant.
	maxNamesakes = 8
	// stemLength is how much of two words must agree, as in accelerate and acceleration.
	stemLength = 8
)

func nameParts(name string) []string { return strings.Split(name, "_") }

// sharePart reports whether two names have a part in common, singular or plural,
// that is not generic.
func sharePart(a, b []string) bool {
	return slices.ContainsFunc(a, func(part string) bool {
		one := singular(part)
		return !slices.Contains(genericWords, one) && slices.ContainsFunc(b, func(other string) bool { return singular(other) == one })
	})
}

// sameStem reports whether two names start with the same word, its ending aside.
func sameStem(a, b string) bool {
	a, b = nameParts(a)[0], nameParts(b)[0]
	return a[:min(stemLength, len(a))] == b[:min(stemLength, len(b))]
}

// IsTags reports whether an attribute holds an object's own tags or labels.
func IsTags(attribute string) bool {
	return slices.ContainsFunc(nameParts(attribute), func(part string) bool { return slices.Contains(tagWords, part) })
}

var singulars sync.Map

// singular remembers its answers, as the library tries many patterns on each word.
func singular(word string) string {
	if known, ok := singulars.Load(word); ok {
		return known.(string) //nolint:forcetypeassert // only strings are stored
	}
	one := inflection.Singular(word)
	singulars.Store(word, one)
	return one
}
