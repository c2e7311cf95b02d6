package report

// Read is one place where a stack takes something from another.
type Read struct {
	// Stack is the one that is read, or "" where that is not known.
	Stack     string `json:"stack"`
	Workspace string `json:"workspace,omitempty"`
	// Output is "" where all are taken at once, or none is.
	Output string `json:"output"`
	// Via is terraform_remote_state, tfe_outputs, dependency or dependencies, and Source the address of that block.
	Via    string `json:"via"`
	Source string `json:"source"`
	// Optional is set where a default makes up for a missing output.
	Optional bool `json:"optional,omitempty"`
	Position
}

// Reader is a place where another stack reads an output.
type Reader struct {
	Stack  string `json:"stack"`
	Output string `json:"output"`
	// File is relative to that stack.
	File     string `json:"file"`
	Line     int    `json:"line"`
	Optional bool   `json:"optional,omitempty"`
	// Users are the blocks there that get the value.
	Users []string `json:"users,omitempty"`
}

// StackOrder is the order in which stacks can be destroyed: each before those that it reads.
type StackOrder struct {
	Waves int `json:"waves"`
	// Stacks are by wave.
	Stacks []OrderedStack `json:"stacks"`
	// Edges lead from a reader to the stack that it reads.
	Edges []Edge `json:"edges"`
}

// OrderedStack is one stack, with all of its workspaces.
type OrderedStack struct {
	Name string `json:"name"`
	Wave int    `json:"wave"`
	// After names the stacks that read it.
	After []string `json:"after"`
	// Cyclic is set where its reads lead back to it. The stacks of a cycle share a wave.
	Cyclic bool `json:"cyclic,omitempty"`
	// NotRun is set for a stack that is read and is not in the report, so that its own reads are not known.
	NotRun bool `json:"not_run,omitempty"`
}
