package input

// Kind is what a file holds.
type Kind uint8

// The kinds of file.
const (
	Unknown     Kind = iota
	Empty            // nothing, or only white space
	State            // raw state of any version; also a backend stub or an encrypted state
	ShownState       // `show -json` of a state, or of no state
	Plan             // `show -json` of a plan
	LockFile         // .terraform.lock.hcl
	Schema           // `providers schema -json`
	Report           // tfstrata's own JSON
	BinaryPlan       // `plan -out`, or any other zip archive
	EventStream      // `plan -json` or `apply -json`
	Code             // HCL other than a lock file
)

var kindNames = [...]string{
	Unknown:     "a file of an unknown kind",
	Empty:       "an empty file",
	State:       "a state",
	ShownState:  "a state from `show -json`",
	Plan:        "a JSON plan",
	LockFile:    "a lock file",
	Schema:      "a provider schema",
	Report:      "a tfstrata report",
	BinaryPlan:  "a binary plan file",
	EventStream: "the event log of `plan -json` or `apply -json`",
	Code:        "Terraform code",
}

// String returns a phrase that completes "this is ...".
func (k Kind) String() string { return kindNames[k] }
