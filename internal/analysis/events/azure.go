package events

import (
	"path"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
)

// azureObject is an object as the activity log names it.
type azureObject struct {
	// id is in lower case, as Azure keeps no case. It is "" for what Resource Manager does not know.
	id string
}

func newAzureObject(a attributes) *azureObject {
	for _, name := range []string{"id", "resource_manager_id", "resource_versionless_id"} {
		// The id of an association is those of its two sides.
		id, _, _ := strings.Cut(trimAzure(a[name]), "|")
		if strings.HasPrefix(id, "/subscriptions/") || strings.HasPrefix(id, "/providers/") {
			return &azureObject{id}
		}
	}
	return &azureObject{}
}

// trimAzure takes a change of tags for one to the object itself.
func trimAzure(id string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(id), "/"), "/providers/microsoft.resources/tags/default")
}

// azureLineage returns an id, and those of the resources that it is a child of. A resource
// is no child of its group, nor a lock or a role assignment of what it applies to.
func azureLineage(id string) []string {
	id = trimAzure(id)
	lineage := []string{id}
	provider := strings.LastIndex(id, "/providers/")
	// What follows is a namespace, and then pairs of a type and a name.
	for provider >= 0 && strings.Count(id[provider:], "/") >= 6 {
		id = id[:strings.LastIndexByte(id, '/')]
		id = id[:strings.LastIndexByte(id, '/')]
		lineage = append(lineage, id)
	}
	return lineage
}

func (o *azureObject) scope() evidence.Scope { return evidence.Scope{Cloud: evidence.Azure} }

// keys has its parents and its group too, whose deletion takes it along.
func (o *azureObject) keys() []string {
	if o.id == "" {
		return nil
	}
	group, _, _ := strings.Cut(o.id, "/providers/")
	return appendNew(azureLineage(o.id), group)
}

func (o *azureObject) relation(c *call) relation {
	lineage := azureLineage(c.Resources[0])
	isAbove := strings.HasPrefix(o.id, lineage[0]+"/")
	switch {
	case (lineage[0] == o.id || isAbove) && c.hasVerb("delete") && !c.isTagging():
		return deletes
	case lineage[0] == o.id:
		return writes
	case slices.Contains(lineage, o.id):
		return writesPart
	case isAbove && c.carriesAll([]string{path.Base(o.id)}):
		return writesParent
	default:
		return unrelated
	}
}
