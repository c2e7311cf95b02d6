package main

import (
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
)

func TestExplainHasAPageForEveryRule(t *testing.T) {
	t.Parallel()
	list, completions := offline(t, "explain").exits(0), offline(t, "__complete", "explain", "").exits(0)
	for _, rule := range report.Rules() {
		list.shows(rule.ID + " " + string(rule.Severity) + " " + rule.Summary)
		completions.shows(rule.ID + " " + rule.Summary)
		page := offline(t, "explain", rule.ID).exits(0).shows(rule.Summary, rule.Why, rule.Fix, rule.Example)
		for line := range strings.SplitSeq(page.stdout+list.stdout, "\n") {
			if len([]rune(line)) > 100 {
				t.Errorf("%s: a line is too long: %s", rule.ID, line)
			}
		}
	}
}

func TestExplainSuggestsWhatWasMeant(t *testing.T) {
	t.Parallel()
	offline(t, "explain", "index_shfit").exits(1).complains("did you mean index-shift?")
	offline(t, "explain", "cycle").exits(1).complains("did you mean dependency-cycle or destroy-cycle?")
	offline(t, "explain", "zzzzzz").exits(1).complains("`tfstrata explain` lists them")
	offline(t, "explain", "destroy", "index-shift").exits(1).complains("one rule")
}
