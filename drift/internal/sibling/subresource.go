package sibling

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// isSubresource reports whether an object manages one setting of the parent's own
// remote object, as aws_s3_bucket_versioning does for aws_s3_bucket. It has the
// parent's id, and its type is the parent's followed by the name of the setting.
func (set *siblingSet) isSubresource(o *Object) bool {
	id := o.text("id")
	return strings.HasPrefix(o.Address.Type, set.parent.Address.Type+"_") && id != "" && id == set.parent.Actual["id"]
}

// subresourceOwning returns the subresource that manages a whole attribute, or nil.
// An outside change to the attribute is not lost: it shows as that resource's drift.
func (set *siblingSet) subresourceOwning(attribute string) *Object {
	for _, o := range set.subresources {
		setting := strings.TrimPrefix(o.Address.Type, set.parent.Address.Type+"_")
		_, isAttribute := set.parent.Actual[setting]
		if (setting == attribute || !isAttribute && sameStem(setting, attribute)) && !set.managesEntries(o, attribute) {
			return o
		}
	}
	return nil
}

// managesEntries reports whether a subresource lists entries of a map or of a list
// of scalars. It may then manage only those, and not notice any others.
func (set *siblingSet) managesEntries(o *Object, attribute string) bool {
	if _, declared := o.latest()[attribute]; !declared {
		return false
	}
	for _, side := range []map[string]any{set.parent.Actual, set.parent.Recorded} {
		switch entries := side[attribute].(type) {
		case map[string]any:
			return set.parent.Shape.Child(attribute).Kind() != value.Object
		case []any:
			if len(entries) > 0 {
				_, isScalar := value.Text(entries[0])
				return isScalar
			}
		}
	}
	return false
}
