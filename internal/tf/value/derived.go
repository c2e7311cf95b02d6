package value

import (
	"strings"

	"github.com/tfstrata/tfstrata/state/addr"
)

// DerivedFrom returns tags for tags_all, labels for effective_labels, and so on: the map of an
// object that a path's attribute repeats with the provider's defaults merged in. Otherwise it is "".
func DerivedFrom(attributes map[string]any, shape *Shape, path addr.Path) string {
	if len(path) == 0 {
		return ""
	}
	name, _ := path[0].Field()
	if _, isMap := attributes[name].(map[string]any); !isMap || shape != nil && !shape.Child(name).Traits().Computed {
		return ""
	}
	_, suffix, _ := strings.Cut(name, "_")
	for _, base := range []string{strings.TrimSuffix(name, "_all"), suffix} {
		member, exists := attributes[base]
		if _, isMap := member.(map[string]any); base != name && exists && (isMap || member == nil) {
			return base
		}
	}
	return ""
}
