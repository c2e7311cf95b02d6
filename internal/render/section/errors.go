package section

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Cause is the errors of a fleet's stacks that have one cause and one fix.
type Cause struct {
	// Message is the first of them, with placeholders for the stack's name and a request's id where those differ.
	Message string
	// Variants differ in the details between the two, such as the name of the variable that has no value.
	Variants []Variant
}

// Variant is an error that some stacks have alike.
type Variant struct {
	Message string
	Stacks  []string
}

// requestID matches what differs between two answers of a service that say the same.
var requestID = regexp.MustCompile(`(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|(?:request|host) ?id: ?[^\s,]+`)

// Causes sorts the errors of some stacks by cause, the most frequent first.
func Causes(stacks []*report.Stack) []Cause {
	type failure struct{ stack, message, general string }
	var failures []failure
	for _, s := range stacks {
		if len(s.Errors) == 0 {
			continue
		}
		ownName := regexp.MustCompile(`(^|[\s"'(])` + regexp.QuoteMeta(strings.ToValidUTF8(s.Name, "")) + `($|[\s"'):,/])`)
		for _, message := range s.Errors {
			general := requestID.ReplaceAllString(ownName.ReplaceAllString(message, "${1}<stack>$2"), "<request id>")
			failures = append(failures, failure{s.DisplayName(), message, general})
		}
	}
	groups := GroupBy(failures, func(f failure) [2]string {
		lines := strings.Split(f.general, "\n")
		return [2]string{strings.TrimSuffix(lines[0], "."), lines[len(lines)-1]}
	})
	slices.SortStableFunc(groups, func(a, b []failure) int { return len(b) - len(a) })
	return each(groups, func(group []failure) Cause {
		// One stack's own words stand for the others only where theirs are the same.
		wording := func(some []failure) string {
			return either(slices.ContainsFunc(some, func(f failure) bool { return f.message != some[0].message }), some[0].general, some[0].message)
		}
		return Cause{wording(group), each(GroupBy(group, func(f failure) string { return f.general }), func(same []failure) Variant {
			return Variant{wording(same), each(same, func(f failure) string { return f.stack })}
		})}
	})
}

// Stacks names all that have the error.
func (c Cause) Stacks() []string {
	return slices.Concat(each(c.Variants, func(v Variant) []string { return v.Stacks })...)
}

// Lines writes the cause and the fix once, and between them the details of at most some variants.
func (c Cause) Lines(most int) []string {
	first := strings.Split(c.Message, "\n")
	if len(c.Variants) == 1 {
		return first
	}
	lines := first[:1:1]
	for _, v := range c.Variants[:min(len(c.Variants), most)] {
		own := strings.Split(v.Message, "\n")
		details := strings.Join(strings.Fields(strings.Join(own[1:max(len(own)-1, 1)], " ")), " ")
		lines = append(lines, "  "+report.List(v.Stacks, 3)+": "+details)
	}
	if len(c.Variants) > most {
		lines = append(lines, fmt.Sprintf("  and %d more with other details: --min-severity info shows all", len(Cause{Variants: c.Variants[most:]}.Stacks())))
	}
	return append(lines, first[len(first)-1])
}
