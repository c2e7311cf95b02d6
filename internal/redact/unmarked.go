package redact

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
)

// firstMarking is the first version in which both Terraform and OpenTofu are known to
// record in state what providers call sensitive. Terraform 1.7 does not, and 1.8 does.
var firstMarking = version.Must(version.NewVersion("1.9.0"))

// LacksMarks reports whether a state by this writer may leave out the marks that
// come from providers' schemas.
func LacksMarks(terraformVersion string) bool {
	writer, err := version.NewVersion(terraformVersion)
	return err != nil || writer.LessThan(firstMarking)
}

// KnowsType reports whether a schema or a shipped table covers an object.
func (r *Redactor) KnowsType(object *state.Object) bool { return r.shapeOf(object) != nil }

// identifying matches the attributes that say which object one is.
var identifying = regexp.MustCompile(`(?:^|_)(?:ids?|arns?|name)$|^(?:tags|tags_all|labels)$`)

// LearnUnmarked is [Redactor.LearnObject] for a state that [LacksMarks]. Of a type
// that is not known, any text may be a secret but that which identifies the object.
func (r *Redactor) LearnUnmarked(object *state.Object) {
	r.LearnObject(object)
	if r.KnowsType(object) {
		return
	}
	l := learner{r, object.Address.String()}
	for name, attribute := range value.Attributes(object.Attributes) {
		if identifying.MatchString(name) && !hasStem(name) {
			continue
		}
		for text := range texts(attribute) {
			r.unmarked[localSecret{l.address, text}] = object.Address.Type
			if looksGenerated(text) {
				l.everywhere(text, incidental)
			}
		}
	}
}

// mayBeSecret reports whether [Redactor.LearnUnmarked] has met a text, and notes
// that it is withheld on that ground.
func (r *Redactor) mayBeSecret(address, text string) bool {
	typeName, met := r.unmarked[localSecret{address, text}]
	met = met && text != "" && text != "true" && text != "false"
	if met {
		r.guessed[typeName] = true
	}
	return met
}

// Guesses tells of the values that were withheld for want of a schema, or returns "".
func (r *Redactor) Guesses() string {
	if len(r.guessed) == 0 {
		return ""
	}
	return fmt.Sprintf("The values of %s are withheld, as the state may not mark which are secret. "+
		"To see the others, add --schema FILE with the output of `terraform providers schema -json`.", report.List(slices.Sorted(maps.Keys(r.guessed)), 3))
}
