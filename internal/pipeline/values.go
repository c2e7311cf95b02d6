package pipeline

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/exposure"
	"github.com/tfstrata/tfstrata/internal/analysis/refactor"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
)

// dropValues does to a finished stack what --values none does to one in the making.
func dropValues(s *report.Stack) {
	redact.DropValues(s)
	for i := range s.Drift {
		s.Drift[i].Exposes = exposure.Inexact(s.Drift[i].Exposes)
	}
	for i, f := range s.Findings {
		s.Findings[i].Fix = refactor.FixWithoutValues(f)
		if f.Rule == report.ExposureRule {
			s.Findings[i].Message = exposure.Inexact(f.Message)
		}
	}
}

// dropQuotations takes out what other programs and logs said, as that can hold any value:
// the errors of Terraform and its providers, and who made a change from where.
func dropQuotations(s *report.Stack) {
	if len(s.Errors) > 0 {
		s.Errors = []string{report.Count(len(s.Errors), "error") + " stopped the check: see the job's log."}
	}
	for i, gap := range s.NotChecked {
		if len(s.Errors) > 0 || report.QuotesAnother(gap) {
			s.NotChecked[i], _, _ = strings.Cut(gap, ": ")
		}
	}
	s.EventSearch = nil
	for i := range s.Drift {
		s.Drift[i].Events = nil
	}
}
