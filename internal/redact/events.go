package redact

import "github.com/tfstrata/tfstrata/internal/report"

// events withholds the secrets in what audit logs say. A caller chooses the name of a session, so any text may hold one.
func (r *Redactor) events(stack *report.Stack) {
	for _, entry := range stack.Drift {
		for i := range entry.Events {
			event := &entry.Events[i]
			event.Actor, event.Action, event.Source = r.Text(event.Actor), r.Text(event.Action), r.Text(event.Source)
		}
	}
	if search := stack.EventSearch; search != nil {
		for _, list := range [][]report.Unattributed{search.NotFound, search.NotSearched} {
			for i := range list {
				list[i].Why = r.Text(list[i].Why)
			}
		}
	}
}
