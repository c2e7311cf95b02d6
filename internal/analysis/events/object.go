package events

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// object is a real object, as the logs of its cloud name it.
type object interface {
	scope() evidence.Scope
	// keys are those under which the search finds it. [lookUp] makes them of a log's text.
	keys() []string
	// relation says what a call that has one of the keys has to do with it.
	relation(*call) relation
}

// relation is what a call does to an object.
type relation uint8

const (
	unrelated relation = iota
	// refers: the call acts on something else, which the object may list, as a route table does its routes.
	refers
	// writesParent: the call writes what the object is a part of.
	writesParent
	// writesPart: the call acts on a part of the object, such as a rule or a version.
	writesPart
	writes
	deletes
)

// attributes are an object's strings and numbers at the top level, as text.
type attributes map[string]string

// newObject returns nil for one of no known cloud, or with no identifier.
func newObject(typeName string, values map[string]any, home awsHome) (o object) {
	texts := attributes{}
	for name, v := range values {
		text, _ := value.Text(v)
		if _, isFlag := v.(bool); text != "" && !isFlag {
			texts[name] = text
		}
	}
	switch provider, _, _ := strings.Cut(typeName, "_"); provider {
	case "aws":
		o = newAWSObject(typeName, texts, home)
	case "google":
		o = newGCPObject(typeName, texts)
	case "azurerm", "azapi":
		o = newAzureObject(texts)
	}
	if o == nil || len(o.keys()) == 0 {
		return nil
	}
	return o
}

// lookUp returns the keys of the objects that a text in a log may name.
func lookUp(cloud evidence.Cloud, text string) []string {
	switch cloud {
	case evidence.GCP:
		return []string{parseGCPName(text).key()}
	case evidence.Azure:
		return azureLineage(text)
	default:
		return []string{trimAWS(text)}
	}
}
