package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Code is what the HCL says and plan JSON leaves out.
type Code struct {
	// Blocks holds every managed resource in the code. Drift on any other is
	// that of an [Orphan].
	Blocks map[addr.Resource]*Block
	// DataSources holds the data blocks.
	DataSources map[addr.Resource]*Block
	// Suppose evaluates the code with references that read the given attributes, which are nil
	// for an unknown object. It may be nil, and the causes of planned changes are then guessed from values.
	Suppose func(attributes func(addr.Instance) map[string]any) Supposition
	// Unread lists the modules whose code could not be read.
	Unread []addr.Module
}

// Supposition is the code as [Code.Suppose] evaluates it.
type Supposition struct {
	// Value is like [Block.Value].
	Value func(instance addr.Instance, path addr.Path, actual any) Value
	// Instances returns those that a block makes, and whether that is known.
	Instances func(addr.Resource) ([]addr.Instance, bool)
}

// KnownAfterApply stands for such a value in the attributes that [Code.Suppose] is given.
type KnownAfterApply struct{}

// Block is one resource block. Its functions may be nil.
type Block struct {
	Ignores []Rule
	// Sets reports whether the block writes an argument or nested block. Where
	// it is nil, everything counts as written.
	Sets func(addr.Path) bool
	// Value evaluates an argument. JSON syntax spells a map and a block alike,
	// so the actual value is passed to tell them apart.
	Value func(instance addr.Instance, path addr.Path, actual any) Value
	// References returns what the block reads from other resources.
	References func() []Reference
}

// Rule is one entry of ignore_changes.
type Rule struct {
	// Text is the entry as written.
	Text string
	// Path is empty for all.
	Path addr.Path
	File string
	Line int
}

// Value is what the code gives an argument.
type Value struct {
	// JSON is nil where the code sets nothing.
	JSON      any
	Sensitive bool
	// Unknown says why the value could not be worked out, and is otherwise "".
	Unknown string
}

// Reference is a value that a block reads from another resource.
type Reference struct {
	// Argument holds the reference. It is "" for a meta-argument.
	Argument string
	To       addr.Resource
	// Attribute is what it reads, or "" for the whole resource.
	Attribute string
	// Trigger is set for replace_triggered_by, and OrderOnly for the depends_on of a data source.
	Trigger, OrderOnly bool
}

// lookup returns a resource's block, and whether the code is known to lack it.
func (c *Code) lookup(resource addr.Resource) (block *Block, gone bool) {
	if c == nil || slices.ContainsFunc(c.Unread, func(m addr.Module) bool { return m.Contains(resource.Module) }) {
		return nil, false
	}
	block = c.Blocks[resource]
	if resource.Mode == addr.Data {
		return c.DataSources[resource], false
	}
	return block, block == nil
}

func (b *Block) sets(path addr.Path) bool {
	return b == nil || b.Sets == nil || b.Sets(path)
}

// sets and omits report what the code does with a path. Without code both are false.
func (o *object) sets(path addr.Path) bool  { return o.block != nil && o.block.sets(path) }
func (o *object) omits(path addr.Path) bool { return o.block != nil && !o.block.sets(path) }

// configured returns the value that the HCL gives a path, without asking any plan.
func (o *object) configured(path addr.Path) Value {
	if o.block == nil || o.block.Value == nil {
		return Value{Unknown: "the code's values were not given"}
	}
	return o.block.Value(o.address, path, value.Get(o.actual, path))
}

func (b *Block) references() []Reference {
	if b == nil || b.References == nil {
		return nil
	}
	return b.References()
}
