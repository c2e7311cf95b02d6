package planjson

import (
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
)

// Action is what a planned change does to an object.
type Action string

// The actions.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Destroy Action = "destroy"
	// Forget takes the object out of state, and leaves it running.
	Forget Action = "forget"
	// ForgetAndCreate is a replacement under lifecycle { destroy = false }.
	ForgetAndCreate Action = "forget and create"
	// Read reads a data source, or opens an ephemeral resource, during the apply.
	Read Action = "read"
)

var actions = map[string]Action{
	"[no-op]": NoOp, "[create]": Create, "[update]": Update, "[delete]": Destroy, "[forget]": Forget, "[read]": Read, "[open]": Read,
	"[delete create]": Replace, "[create delete]": Replace, "[forget create]": ForgetAndCreate, "[create forget]": ForgetAndCreate,
}

// ActionOf is the only reader of a change's list of actions. It returns "" for
// a list that Terraform does not plan.
func ActionOf(change *tfjson.Change) Action {
	if len(change.Actions) == 1 { // nearly all, and so worth sparing the formatting
		return actions["["+string(change.Actions[0])+"]"]
	}
	return actions[fmt.Sprint(change.Actions)]
}

// Destroys reports whether the real object is destroyed.
func (a Action) Destroys() bool { return a == Destroy || a == Replace }

// Vacates reports whether the address has no object afterwards.
func (a Action) Vacates() bool { return a == Destroy || a == Forget }

// CreatesFirst reports whether a replacement makes the new object while the old one exists.
func CreatesFirst(change *tfjson.Change) bool { return change.Actions.CreateBeforeDestroy() }
