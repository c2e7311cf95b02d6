package redact

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/redact/sensitive"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// schemas says what providers declare sensitive: by a real schema where one was
// given, and else by the tables that ship with tfstrata.
type schemas struct {
	sources []*tfjson.ProviderSchemas
	shapes  map[resourceType]*value.Shape
}

type resourceType struct {
	provider, name string
	mode           addr.Mode
}

// UseSchemas makes what is learnt from now on include the attributes that these
// providers declare sensitive or write-only. It takes nil for none.
func (r *Redactor) UseSchemas(source *tfjson.ProviderSchemas) {
	if source != nil && !slices.Contains(r.schemas.sources, source) {
		r.schemas = schemas{sources: append(r.schemas.sources, source)}
	}
}

// shapeOf returns nil for a type of which nothing is known.
func (s *schemas) shapeOf(provider string, mode addr.Mode, typeName string) *value.Shape {
	key := resourceType{provider, typeName, mode}
	shape, found := s.shapes[key]
	if found {
		return shape
	}
	for _, source := range s.sources {
		if shape == nil {
			shape = value.NewShapes(source).Of(provider, mode, typeName)
		}
	}
	if shape == nil {
		shape = sensitive.Shape(mode, typeName)
	}
	if s.shapes == nil {
		s.shapes = map[resourceType]*value.Shape{}
	}
	s.shapes[key] = shape
	return shape
}

func (r *Redactor) shapeOf(object *state.Object) *value.Shape {
	return r.schemas.shapeOf(object.Provider.Source, object.Address.Mode, object.Address.Type)
}
