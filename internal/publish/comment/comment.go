// Package comment keeps one comment on a pull or merge request for each job that asks for one.
package comment

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/publish"
	"github.com/tfstrata/tfstrata/internal/publish/forge"
	"github.com/tfstrata/tfstrata/internal/publish/marker"
	"github.com/tfstrata/tfstrata/internal/render/markdown"
	"github.com/tfstrata/tfstrata/internal/report"
)

const (
	// room is how many characters the report may take. The rest of a body is for the marker and the last line.
	room = 60_000
	// mostStacks of a fleet are enough to know it again.
	mostStacks = 200
)

// record is what a comment's marker holds. It is a stored format.
type record struct {
	// Stacks holds the lowest digests of the stacks that the comment is about.
	Stacks []string `json:"stacks"`
	// Commit is set where the run had no error, so that another with other stacks on that commit is another job.
	Commit string `json:"commit,omitempty"`
	// Content is a digest of what it reports.
	Content string `json:"content"`
}

// Publish posts a job's comment, or brings it up to date. tell gets a line for the job's log.
func Publish(ctx context.Context, f *forge.Forge, run publish.Run, tell func(string)) error {
	if len(run.Stacks) == 0 && len(run.Errors) == 0 {
		tell("there is no stack to comment on")
		return nil
	}
	page := markdown.Comment(steady(run.Report), room)
	id, next := idOf(run), record{Content: marker.Digest(16, page)}
	for _, s := range run.Subjects {
		next.Stacks = append(next.Stacks, marker.Digest(8, s.Identity()))
	}
	slices.Sort(next.Stacks)
	next.Stacks = next.Stacks[:min(len(next.Stacks), mostStacks)]
	if len(run.Errors) == 0 {
		next.Commit = f.Commit
	}
	posts, err := f.Comments(ctx)
	if err != nil {
		return fmt.Errorf("the comment was not published, as %w", err)
	}
	for _, old := range choose(posts, id, next) {
		if old.Content == next.Content && slices.Equal(old.Stacks, next.Stacks) {
			tell("the comment is up to date: " + old.URL)
			continue
		}
		written, err := f.WriteComment(ctx, old.Post, marker.Line(id, next)+"\n"+page+"\n"+markdown.CommentFooter(run.Key, f.LogURL))
		switch {
		case err != nil:
			return fmt.Errorf("the comment was not published, as %w", err)
		case old.Number == 0:
			tell("posted the comment: " + written.URL)
		default:
			tell("updated the comment: " + written.URL)
		}
	}
	return nil
}

func idOf(run publish.Run) string {
	shard := 0
	if run.Shard != nil {
		shard = run.Shard.Index
	}
	return marker.Digest(16, "comment", run.Command, run.Key, fmt.Sprint(shard, run.CodeOnly))
}

// comment is one of tfstrata's own. The zero comment is one that does not exist yet.
type comment struct {
	forge.Post
	record
}

// choose returns the job's comments. They are those on the same stacks, of which a race can make
// several. Else a push has changed the job's stacks, and it is the comment that has the most of them.
func choose(posts []forge.Post, id string, next record) (same []comment) {
	var closest comment
	most := 0
	for _, post := range posts {
		m, _, _ := marker.Cut(post.Body)
		old, err := marker.Decode[record](m)
		if m.ID != id || err != nil {
			continue
		}
		shared := len(slices.DeleteFunc(slices.Clone(old.Stacks), func(s string) bool { return !slices.Contains(next.Stacks, s) }))
		switch {
		case slices.Equal(old.Stacks, next.Stacks):
			same = append(same, comment{post, old})
		case shared > most && (old.Commit == "" || old.Commit != next.Commit):
			closest, most = comment{post, old}, shared
		}
	}
	if len(same) == 0 {
		return []comment{closest}
	}
	return same
}

// steady returns a report without the times and ages, by which two runs that find the same differ.
func steady(r *report.Report) *report.Report {
	whole := *r
	whole.Stacks = nil
	for _, original := range r.Stacks {
		s := *original
		s.Run, s.Provenance, s.Resolved, s.Findings, s.Drift = nil, nil, nil, slices.Clone(s.Findings), slices.Clone(s.Drift)
		if s.EventSearch != nil {
			s.EventSearch = &report.EventSearch{NotFound: s.EventSearch.NotFound, NotSearched: s.EventSearch.NotSearched}
		}
		for i := range s.Findings {
			s.Findings[i].History = nil
		}
		for i := range s.Drift {
			s.Drift[i].History, s.Drift[i].Window = nil, nil
		}
		whole.Stacks = append(whole.Stacks, &s)
	}
	return &whole
}
