package value

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Kind is what JSON alone cannot tell: a set from a list, and a map from an object.
type Kind uint8

// The kinds of value.
const (
	Unknown Kind = iota
	Scalar
	Object
	Map
	List
	Set
	document // inside a JSON string, where order counts and null is not the same as empty
)

// Shape is what a provider's schema says of a value. A nil Shape is a value of
// which nothing is known, and every method accepts it.
type Shape struct {
	kind   Kind
	fields map[string]*Shape
	elem   *Shape
	traits Traits
}

// Traits are the flags of an attribute. They hold for all that it contains.
type Traits struct {
	// Computed: the provider may choose the value. ReadOnly: code cannot set it.
	Computed, ReadOnly bool
	// Sensitive covers write-only attributes too.
	Sensitive, WriteOnly bool
	// Block is set for a nested block. Schemas have no Computed flag for blocks.
	Block bool
}

// Kind returns the kind of the value.
func (s *Shape) Kind() Kind {
	if s == nil {
		return Unknown
	}
	return s.kind
}

// Traits returns the flags of the value.
func (s *Shape) Traits() Traits {
	if s == nil {
		return Traits{}
	}
	return s.traits
}

// At returns the shape of the value at a path.
func (s *Shape) At(path addr.Path) *Shape {
	for _, step := range path {
		if s == nil {
			break
		}
		name, _ := step.Field()
		s = s.Child(name)
	}
	return s
}

// Child returns the shape of an object's attribute, or of any element of a
// collection.
func (s *Shape) Child(name string) *Shape {
	switch s.Kind() {
	case Object:
		return s.fields[name]
	case Map, List, Set:
		return s.elem
	default:
	}
	if s == nil || s.fields == nil || name == "" {
		return s
	}
	return cmp.Or(s.fields[name], s.fields[anyKey]) // it comes from [SensitiveAt]
}

// LegacySDK reports whether a resource type is built on the legacy plugin SDK, which
// alone declares id as optional. Its plans are not enforced, it has defaults that no
// schema shows, and it writes false or 0 for null. With no schema this is assumed.
func (s *Shape) LegacySDK() bool {
	id := s.Child("id").Traits()
	return s == nil || id.Computed && !id.ReadOnly
}

// step spells a member as an attribute or a map key. In a value of dynamic type it is
// always a key. With no schema it guesses by depth: blocks are lists of objects, so an
// object directly under an attribute is a map.
func (s *Shape) step(name string, depth int) addr.Step {
	if s.Kind() == Map || s.Kind() == Unknown && (s != nil || depth%2 == 1) {
		return addr.Step{Key: addr.StringKey(name)}
	}
	return Member(name)
}

// Member returns the step to a member of a JSON object: an attribute where the
// name could be one, and otherwise a map key.
func Member(name string) addr.Step {
	if identifier.MatchString(name) {
		return addr.Step{Attr: name}
	}
	return addr.Step{Key: addr.StringKey(name)}
}

var identifier = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// Shapes finds the shapes of resource types. A nil Shapes knows none.
type Shapes struct {
	schemas *tfjson.ProviderSchemas
	built   map[shapeKey]*Shape
}

type shapeKey struct {
	provider, typeName string
	mode               addr.Mode
}

// NewShapes wraps the output of `providers schema -json`, which may be nil.
func NewShapes(schemas *tfjson.ProviderSchemas) *Shapes {
	if schemas == nil {
		return nil
	}
	return &Shapes{schemas: schemas, built: map[shapeKey]*Shape{}}
}

// Of returns the shape of a resource type. Other providers are tried after the
// named one, since Terraform and OpenTofu give one provider different hosts.
func (s *Shapes) Of(provider string, mode addr.Mode, typeName string) *Shape {
	if s == nil {
		return nil
	}
	key := shapeKey{provider, typeName, mode}
	if shape, ok := s.built[key]; ok {
		return shape
	}
	s.built[key] = nil
	for _, name := range append([]string{provider}, slices.Sorted(maps.Keys(s.schemas.Schemas))...) {
		if block := blockOf(s.schemas.Schemas[name], mode, typeName); block != nil {
			s.built[key] = blockShape(block)
			break
		}
	}
	return s.built[key]
}

func blockOf(provider *tfjson.ProviderSchema, mode addr.Mode, typeName string) *tfjson.SchemaBlock {
	if provider == nil {
		return nil
	}
	schema := provider.ResourceSchemas[typeName]
	if mode == addr.Data {
		schema = provider.DataSourceSchemas[typeName]
	}
	if schema == nil {
		return nil
	}
	return schema.Block
}

func blockShape(block *tfjson.SchemaBlock) *Shape {
	shape := attributesShape(block.Attributes, Traits{})
	for name, nested := range block.NestedBlocks {
		if nested != nil && nested.Block != nil {
			shape.fields[name] = nest(nested.NestingMode, blockShape(nested.Block))
			shape.fields[name].traits.Block = true
		}
	}
	return shape
}

func attributesShape(attributes map[string]*tfjson.SchemaAttribute, outer Traits) *Shape {
	shape := &Shape{kind: Object, fields: map[string]*Shape{}, traits: outer}
	for name, attribute := range attributes {
		if attribute == nil {
			continue
		}
		traits := Traits{
			Computed:  outer.Computed || attribute.Computed,
			ReadOnly:  outer.ReadOnly || attribute.Computed && !attribute.Optional,
			Sensitive: outer.Sensitive || attribute.Sensitive || attribute.WriteOnly,
			WriteOnly: outer.WriteOnly || attribute.WriteOnly,
		}
		if nested := attribute.AttributeNestedType; nested != nil {
			shape.fields[name] = nest(nested.NestingMode, attributesShape(nested.Attributes, traits))
		} else {
			shape.fields[name] = typeShape(attribute.AttributeType, traits)
		}
	}
	return shape
}

func nest(mode tfjson.SchemaNestingMode, object *Shape) *Shape {
	kind, isCollection := map[tfjson.SchemaNestingMode]Kind{
		tfjson.SchemaNestingModeList: List, tfjson.SchemaNestingModeSet: Set, tfjson.SchemaNestingModeMap: Map,
	}[mode]
	if !isCollection {
		return object
	}
	return &Shape{kind: kind, elem: object, traits: object.traits}
}

func typeShape(t cty.Type, traits Traits) *Shape {
	shape := &Shape{traits: traits}
	switch {
	case t == cty.NilType:
	case t.IsPrimitiveType():
		shape.kind = Scalar
	case t.IsObjectType():
		shape.kind, shape.fields = Object, map[string]*Shape{}
		for name, field := range t.AttributeTypes() {
			shape.fields[name] = typeShape(field, traits)
		}
	case t.IsMapType():
		shape.kind, shape.elem = Map, typeShape(t.ElementType(), traits)
	case t.IsListType():
		shape.kind, shape.elem = List, typeShape(t.ElementType(), traits)
	case t.IsSetType():
		shape.kind, shape.elem = Set, typeShape(t.ElementType(), traits)
	}
	return shape
}
