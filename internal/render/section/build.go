package section

import "slices"

// This file has the small functions that sections are written with.

// when returns content if a condition holds, and otherwise nothing.
func when[T any](condition bool, content T) T {
	var nothing T
	return either(condition, content, nothing)
}

// either chooses between two wordings.
func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// ifContent returns a section unless it has nothing below its heading.
func ifContent(s Section) []Section { return when(s.HasContent(), []Section{s}) }

// lines returns a text for each of the contents that is not empty.
func lines(kind Kind, tone Tone, contents ...string) (all Lines) {
	for _, content := range contents {
		if content != "" {
			all = append(all, Text{Content: content, Kind: kind, Tone: tone})
		}
	}
	return all
}

func plain(contents ...string) Lines        { return lines("", "", contents...) }
func notes(contents ...string) Lines        { return lines("", Muted, contents...) }
func code(contents ...string) Lines         { return lines(Code, "", contents...) }
func values(contents ...string) Lines       { return lines(Value, "", contents...) }
func badge(tone Tone, content string) Lines { return lines(Badge, tone, content) }
func join(parts ...Lines) Lines             { return slices.Concat(parts...) }

// row returns a row of cells, and item a row of a list.
func row(cells ...Lines) Row  { return Row{Cells: cells} }
func item(parts ...Lines) Row { return Row{Subject: join(parts...)} }

// each describes every element of a list.
func each[From, To any](list []From, describe func(From) To) []To {
	described := make([]To, len(list))
	for i, element := range list {
		described[i] = describe(element)
	}
	return described
}

// GroupBy sorts a list into groups with equal keys, in the order of their first elements.
func GroupBy[T any, K comparable](list []T, keyOf func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, element := range list {
		key := keyOf(element)
		i, isKnown := index[key]
		if !isKnown {
			i, index[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], element)
	}
	return groups
}
