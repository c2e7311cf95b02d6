package value

import (
	"maps"
	"slices"
	"strings"
)

const anyKey = "*"

// SensitivePaths returns the outermost sensitive attributes of a shape, as names
// joined by dots. * stands for any key of a map. List and set indexes are left out.
func (s *Shape) SensitivePaths() (paths []string) {
	children := s.fields
	switch s.Kind() {
	case List, Set:
		return s.elem.SensitivePaths()
	case Map:
		children = map[string]*Shape{anyKey: s.elem}
	default:
	}
	for _, name := range slices.Sorted(maps.Keys(children)) {
		if children[name].Traits().Sensitive {
			paths = append(paths, name)
			continue
		}
		for _, path := range children[name].SensitivePaths() {
			paths = append(paths, name+"."+path)
		}
	}
	return paths
}

// SensitiveAt returns a shape of which only its [Shape.SensitivePaths] are known.
func SensitiveAt(paths []string) *Shape {
	root := &Shape{fields: map[string]*Shape{}}
	for _, path := range paths {
		at := root
		for name := range strings.SplitSeq(path, ".") {
			if at.fields[name] == nil {
				at.fields[name] = &Shape{fields: map[string]*Shape{}}
			}
			at = at.fields[name]
		}
		at.fields, at.traits.Sensitive = nil, true
	}
	return root
}
