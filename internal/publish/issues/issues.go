// Package issues keeps one issue for each stack that has something to act on.
package issues

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/publish"
	"github.com/tfstrata/tfstrata/internal/publish/forge"
	"github.com/tfstrata/tfstrata/internal/publish/marker"
	"github.com/tfstrata/tfstrata/internal/render/markdown"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Options say which stacks get an issue.
type Options struct {
	// Threshold is the run's. With Never, warnings and errors count.
	Threshold report.Severity
	// MostNew caps the issues that are opened. 0 is no cap.
	MostNew int
	// Tell gets a line for the job's log.
	Tell func(string)
}

type publisher struct {
	publish.Run
	forge     *forge.Forge
	threshold report.Severity
	tell      func(string)
	// failed holds the stacks that each error kept from being published.
	failed map[string][]string
}

// Publish brings the issues of a run's stacks up to date, the worst first. It goes on past one that fails.
func Publish(ctx context.Context, f *forge.Forge, run publish.Run, options Options) error {
	p := &publisher{Run: run, forge: f, threshold: options.Threshold, tell: options.Tell, failed: map[string][]string{}}
	if p.threshold == report.Never {
		p.threshold = report.Warning
	}
	posts, err := f.Issues(ctx)
	if err != nil {
		return fmt.Errorf("no issue was published, as %w", err)
	}
	own := byID(posts)
	var held, left, current []string
	var opened, written int
	for _, s := range p.worstFirst() {
		old, duplicates := choose(own[p.idOf(s)])
		if old.unreadable != nil {
			p.fail(s, fmt.Errorf("%s cannot be read, since %w", old.URL, old.unreadable))
			continue
		}
		next := p.decide(s, old)
		switch {
		case old.Number == 0 && next.did != "" && options.MostNew > 0 && opened == options.MostNew:
			held = append(held, s.Title())
		case next.did != "":
			written++
			if old.Number == 0 {
				opened++
			}
			p.carryOut(ctx, s, old, next)
		case next.why != "":
			left = append(left, fmt.Sprintf("left the issue of %s as it is, as %s: %s", s.Title(), next.why, old.URL))
		case old.Open && !old.Resolved:
			current = append(current, fmt.Sprintf("the issue of %s is up to date: %s", s.Title(), old.URL))
		}
		for i := 0; s.Complete && i < len(duplicates); i++ {
			written++
			p.carryOut(ctx, s, duplicates[i], retire(duplicates[i], old))
		}
	}
	p.tellSome(left, "left as they are")
	p.tellSome(current, "up to date")
	if len(held) > 0 {
		p.tell(fmt.Sprintf("--max-new-issues %d leaves %s for a later run: %s", options.MostNew, report.Count(len(held), "stack"), strings.Join(held, ", ")))
	}
	if written+len(left)+len(current)+len(p.failed) == 0 {
		p.tell("no issue was opened, changed or closed")
	}
	p.tellOfOrphans(own)
	return p.failures()
}

// tellSome keeps a large fleet from filling the log with what has not changed.
func (p *publisher) tellSome(lines []string, state string) {
	const most = 5
	for i, line := range lines {
		if i == most && len(lines) > most+1 {
			p.tell(fmt.Sprintf("%d more issues are %s", len(lines)-most, state))
			return
		}
		p.tell(line)
	}
}

func (p *publisher) idOf(s publish.Subject) string {
	return marker.Digest(16, "issue", p.Command, p.Key, s.Identity())
}

// byID passes over the posts with no marker, and those that were closed as duplicates.
func byID(posts []forge.Post) map[string][]issue {
	own := map[string][]issue{}
	for _, post := range posts {
		m, said, found := marker.Cut(post.Body)
		stored, err := marker.Decode[record](m)
		if found && !stored.Duplicate {
			own[m.ID] = append(own[m.ID], issue{post, stored, said, err})
		}
	}
	return own
}

// choose returns the oldest of a stack's open issues and the others that are open, or else the newest.
func choose(all []issue) (kept issue, duplicates []issue) {
	open := slices.DeleteFunc(slices.Clone(all), func(i issue) bool { return !i.Open })
	switch {
	case len(open) > 0:
		return open[0], open[1:]
	case len(all) > 0:
		return all[len(all)-1], nil
	default:
		return issue{}, nil
	}
}

func retire(duplicate, kept issue) step {
	return step{
		did: "closed a duplicate of", transition: forge.Dismiss,
		record: record{Duplicate: true}, said: markdown.Duplicate(duplicate.said, kept.Number),
	}
}

// worstFirst orders the stacks by their exposures, then by their errors, and then by all that counts.
// It leaves out those that cannot be told apart, as one would close the other's issue.
func (p *publisher) worstFirst() (subjects []publish.Subject) {
	namesakes, weights := map[string]int{}, map[*report.Stack][]int{}
	for _, s := range p.Subjects {
		namesakes[s.Identity()]++
		weights[s.Stack] = []int{len(report.Exposures(s.Stack)), len(counted(s, report.Error)), len(counted(s, p.threshold))}
	}
	for _, s := range p.Subjects {
		if namesakes[s.Identity()] > 1 {
			p.fail(s, errors.New("several stacks of the run have that name: run them apart, each with a --publish-key"))
		} else {
			subjects = append(subjects, s)
		}
	}
	slices.SortStableFunc(subjects, func(a, b publish.Subject) int { return slices.Compare(weights[b.Stack], weights[a.Stack]) })
	return subjects
}

func (p *publisher) carryOut(ctx context.Context, s publish.Subject, old issue, next step) {
	edit := forge.Edit{Body: compose(p.idOf(s), next.record, next.said), Transition: next.transition, Add: next.add}
	if old.Number == 0 {
		edit.Title = title(p.Run, s)
	}
	written, err := p.forge.WriteIssue(ctx, old.Post, edit)
	if err != nil {
		p.fail(s, err)
		return
	}
	p.tell(fmt.Sprintf("%s: %s", text.Join(", as ", next.did+" the issue of "+s.Title(), next.why), written.URL))
	if dropped := next.add.Without(written.Routing); !dropped.Empty() {
		p.tell(fmt.Sprintf("that issue did not get %s: check the names in the settings, and that the token may set them", describe(dropped)))
	}
}

func describe(r forge.Routing) string {
	var parts []string
	for _, label := range r.Labels {
		parts = append(parts, fmt.Sprintf("the label %q", label))
	}
	for _, name := range r.Assignees {
		parts = append(parts, "the assignee "+name)
	}
	return strings.Join(parts, ", ")
}

// tellOfOrphans names the open issues whose stacks have left the repository. Their objects
// may live on, and nothing has checked them, so it takes a person to close one.
func (p *publisher) tellOfOrphans(own map[string][]issue) {
	for _, s := range p.Subjects {
		delete(own, p.idOf(s))
	}
	all := slices.Concat(slices.Collect(maps.Values(own))...)
	slices.SortFunc(all, func(a, b issue) int { return cmp.Compare(a.Number, b.Number) })
	for _, orphan := range all {
		if orphan.Open && !orphan.Resolved && orphan.Command == p.Command && p.IsGone(orphan.Stack) {
			p.tell(fmt.Sprintf("%s is not in this checkout, so its issue stays open until you close it: %s", orphan.Stack, orphan.URL))
		}
	}
}

func (p *publisher) fail(s publish.Subject, err error) {
	if !slices.Contains(p.failed[err.Error()], s.Title()) {
		p.failed[err.Error()] = append(p.failed[err.Error()], s.Title())
	}
}

// failures gives each cause once.
func (p *publisher) failures() error {
	var errs []error
	for _, cause := range slices.Sorted(maps.Keys(p.failed)) {
		errs = append(errs, fmt.Errorf("nothing was published for %s, as %s", strings.Join(p.failed[cause], ", "), cause))
	}
	return errors.Join(errs...)
}
