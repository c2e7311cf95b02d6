package evidence

import (
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// Links is what the code of a stack and of those around it says of who reads whom. Bundles store it as JSON.
type Links struct {
	// Reads are the stack's own.
	Reads []Read `json:"reads,omitempty"`
	// Searched names where its readers were looked for, and is "" where they were not.
	Searched string `json:"searched,omitempty"`
	// Readers are the reads of it, and Former those at the base revision. Doubtful ones may be of it.
	Readers  []Read `json:"readers,omitempty"`
	Former   []Read `json:"former,omitempty"`
	Doubtful []Read `json:"doubtful,omitempty"`
	// Unread names the stacks whose code could not be read, and Incomplete those with a module that is not on disk.
	Unread     []string `json:"unread,omitempty"`
	Incomplete []string `json:"incomplete,omitempty"`
}

// The kinds of read, besides the types of data source.
const (
	ViaDependency   = "dependency"
	ViaDependencies = "dependencies"
)

// Read is one place where a stack takes something from another.
type Read struct {
	// Reader and Stack are names, as in a report. Stack is "" where Unresolved says why.
	Reader     string `json:"reader"`
	Stack      string `json:"stack,omitempty"`
	Unresolved string `json:"unresolved,omitempty"`
	// Outside is set where it is known which state is read, and no stack nearby keeps that.
	Outside bool `json:"outside,omitempty"`
	// Workspace is the one that is read, or "" where that is not known.
	Workspace string `json:"workspace,omitempty"`
	// When is set where the reader makes it only if it is run in a certain way, such as "with prod.tfvars".
	When string `json:"when,omitempty"`
	// Via is the kind, and Source the address of the data source or of the dependency.
	Via    string `json:"via"`
	Source string `json:"source"`
	// Output is "" where All are taken at once, or none is.
	Output string `json:"output,omitempty"`
	All    bool   `json:"all,omitempty"`
	// Pos starts from the reader's folder.
	Pos      config.Pos `json:"pos"`
	Optional bool       `json:"optional,omitempty"`
	// Merged is set where the name is looked up in these outputs and in other objects too.
	Merged bool `json:"merged,omitempty"`
	// Input is the variable through which a unit gets the value, and Users the blocks that get it in the end.
	Input string   `json:"input,omitempty"`
	Users []string `json:"users,omitempty"`
	// Declared and Undeclared say what the code of Stack has of Output. Neither is set where that is not at hand.
	Declared   bool `json:"declared,omitempty"`
	Undeclared bool `json:"undeclared,omitempty"`
	// Awaited is set where the plan failed, as the output is yet to be applied.
	Awaited bool `json:"awaited,omitempty"`
}

// IsIdle reports whether the name is looked up here to no effect, as the value comes from another object of a merge.
func (r Read) IsIdle() bool { return r.Merged && r.Undeclared }

// IsBroken reports whether it needs an output that the code of Stack lacks.
func (r Read) IsBroken() bool { return r.Undeclared && !r.Optional && !r.Merged }

// MayTake reports whether the read is, or may be, of an output.
func (r Read) MayTake(output string) bool { return r.All || r.Output == output }

// DroppedOutputs returns, sorted, those that the state or the base revision has, and that are gone after the next apply.
func (s *Stack) DroppedOutputs() (names []string) {
	var had []string
	if s.State != nil {
		had = slices.AppendSeq(had, maps.Keys(s.State.Outputs))
	}
	if s.Base != nil {
		had = slices.AppendSeq(had, maps.Keys(s.Base.Root.Outputs))
	}
	if s.Code != nil {
		names = slices.DeleteFunc(had, func(name string) bool { return s.Code.Root.Outputs[name] != nil })
	}
	if s.Planned() {
		for name, change := range s.Normal.JSON.OutputChanges {
			// State does not keep an output that is null.
			if change != nil && change.Before != nil && change.After == nil && change.AfterUnknown != true && !slices.Contains(change.Actions, tfjson.ActionNoop) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
