package pending

import (
	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/addr"
)

var verbs = map[drift.Action]string{
	drift.Create: "creates", drift.Update: "updates", drift.Replace: "replaces", drift.Destroy: "destroys", drift.Forget: "forgets", drift.Import: "imports",
}

// what says which part of a change a reason is about.
func what(p drift.Pending, r drift.Reason) string {
	paths := report.List(report.Texts(r.Paths), 3)
	switch {
	case paths == "":
		return verbs[p.Action] + " it"
	case r.Forces:
		return verbs[p.Action] + " it, forced by " + paths
	default:
		return "changes its " + paths
	}
}

var circumstances = map[drift.Circumstance]string{
	drift.Tainted:       "it is tainted",
	drift.DeposedObject: "an earlier replacement left it behind",
	drift.Respelled:     "the provider only spells it another way",
	drift.Requested:     "the plan was made with -replace",
}

// why says a reason in words for someone on call.
func why(p drift.Pending, r drift.Reason) string {
	if words := circumstances[r.Circumstance]; words != "" {
		return words
	}
	isOwn := r.From == addr.Instance{}
	switch {
	case r.Cause == drift.CauseDependency:
		return followsWords(r)
	case r.Cause == drift.CauseInput:
		return "the result of " + r.From.String() + " changed"
	case r.Cause == drift.CauseDrift && !isOwn:
		return r.From.String() + " changed outside Terraform"
	case r.Cause == drift.CauseDrift && p.Action == drift.Create:
		return "it was deleted outside Terraform"
	case r.Cause == drift.CauseDrift:
		return "it changed outside Terraform"
	case r.Cause == drift.CauseUnknown:
		return unknownWords(r)
	case !isOwn:
		return "the code changed what " + r.From.String() + " gives"
	case r.Circumstance == drift.MaybeAbsorbed:
		return "either the code was edited, or state has absorbed a change from outside"
	case p.Action == drift.Destroy || p.Action == drift.Forget:
		return "it is no longer in the code"
	default:
		return "the code asks for it"
	}
}

func followsWords(r drift.Reason) string {
	words, start := "it follows "+r.From.String(), r.Start.String()
	if r.Circumstance == drift.Triggered {
		words += " by replace_triggered_by"
	}
	link := ", as " + start
	if r.Start == r.From {
		link = ", which"
	}
	switch r.Origin {
	case drift.CauseDrift:
		return words + link + " changed outside Terraform"
	case drift.CauseInput:
		return words + ", as the result of " + start + " changed"
	case drift.CauseUnknown:
		return words + ", whose change is unexplained"
	default:
		return words
	}
}

func unknownWords(r drift.Reason) string {
	switch {
	case r.Circumstance == drift.NotRecorded:
		return "either the code was edited or the result of " + r.From.String() + " changed, which only the state can tell"
	case r.From != addr.Instance{}:
		return "either the code was edited or it follows " + r.From.String() + ", which changed"
	default:
		return "neither the code, nor drift, nor a data source accounts for it"
	}
}

// whence continues [why] with the stack that an input comes from.
func whence(c *pass.Context, r drift.Reason) string {
	if stack := stackBehind(c, r); stack != "" {
		return " with the outputs of the stack " + stack
	}
	return ""
}
