package html

// term explains a word of the report to a reader who has never used Terraform.
type term struct{ Name, Meaning string }

var terms = map[string]map[string]term{
	"command": {
		"audit":    {"Infrastructure audit", "This report compares the code, Terraform's records and the real infrastructure."},
		"state":    {"State report", "This report covers only Terraform's records, not the real infrastructure."},
		"order":    {"Destroy order report", "This report covers only dependencies, and what is destroyed in what order."},
		"lock":     {"Provider report", "This report covers only the plug-ins that Terraform runs."},
		"drift":    {"Drift report", "This report covers only changes made outside Terraform."},
		"check":    {"Refactor check", "This report covers only whether a change to the code is safe to apply."},
		"diff":     {"Comparison of snapshots", "This report covers only what differs between two saved records."},
		"timeline": {"Timeline of snapshots", "This report covers only the history that saved records tell."},
	},
	"status": {
		"incomplete": {"Incomplete", "The run did not finish"},
		"error":      {"Error", "Serious problems need attention"},
		"warning":    {"Warning", "Some findings need a decision"},
		"partial":    {"Partial", "Not everything could be checked"},
		"ok":         {"OK", "No open errors or warnings"},
	},
	"class": {
		"unmasked":     {"unmasked", "The code says otherwise, and no rule hides the change."},
		"masked":       {"masked", "An ignore rule hides the change."},
		"unconfigured": {"unconfigured", "The code leaves the setting out, so the change stays with no rule at all."},
		"computed":     {"computed", "Only the provider sets this value."},
		"sibling":      {"sibling", "Another resource of the same stack made the change."},
		"adopted":      {"adopted", "The code already matches the change."},
		"deleted":      {"deleted", "The object is gone, and still in the code."},
		"orphan":       {"orphan", "The object has left the code."},
		"unknown":      {"unknown", "The evidence cannot tell what kind of change it is."},
	},
}

// lookUp returns the term for a word, or just the word if the glossary lacks it.
func lookUp(kind, word string) term {
	if found, ok := terms[kind][word]; ok {
		return found
	}
	return term{Name: word}
}
