package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/pipeline"
	"github.com/tfstrata/tfstrata/internal/publish/comment"
	"github.com/tfstrata/tfstrata/internal/publish/forge"
	"github.com/tfstrata/tfstrata/internal/publish/issues"
	"github.com/tfstrata/tfstrata/internal/report"
)

// What --publish takes.
const (
	asIssues  = "issues"
	asComment = "comment"
)

// postKinds is a flag that takes those words, repeated or with commas between them.
type postKinds []string

func (k *postKinds) String() string { return strings.Join(*k, ",") }

func (k *postKinds) Type() string { return "word" }

func (k *postKinds) Set(words string) error {
	for word := range strings.SplitSeq(words, ",") {
		var kind string
		if err := (choice[string]{&kind, []string{asIssues, asComment}}).Set(strings.TrimSpace(word)); err != nil {
			return err
		}
		*k = append(*k, kind)
	}
	return nil
}

// publishing holds the flags that send a report to GitHub or GitLab.
type publishing struct {
	kinds       postKinds
	mostNew     int
	publication pipeline.Publication
	// forge is nil unless something is to be published.
	forge *forge.Forge
}

func (p *publishing) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&p.kinds, "publish", "keep these up to date on GitHub or GitLab: issues, comment (repeatable)")
	_ = cmd.RegisterFlagCompletionFunc("publish", cobra.FixedCompletions([]string{asIssues, asComment}, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	flags.StringVar(&p.publication.Key, "publish-key", "", "a `name` that keeps this job's posts apart from another's on the same stacks")
	flags.IntVar(&p.mostNew, "max-new-issues", 10, "open at most `n` issues in a run, 0 for no limit")
}

// prepare checks the flags and the CI's variables, before any time is spent on a capture.
// values is the choice of --values.
func (p *publishing) prepare(cmd *cobra.Command, c *console, job *pipeline.Job, values string) (err error) {
	switch {
	case len(p.kinds) == 0 && (cmd.Flags().Changed("publish-key") || cmd.Flags().Changed("max-new-issues")):
		return errors.New("--publish-key and --max-new-issues say how to publish: add --publish issues or --publish comment")
	case len(p.kinds) == 0:
		return nil
	case p.mostNew < 0:
		return errors.New("--max-new-issues cannot be negative")
	case cmd.Name() == "order" && p.wants(asIssues):
		return errors.New("order answers a question, and finds nothing for an issue to follow: use --publish comment, or run audit")
	}
	if p.forge, err = forge.Find(c.getenv, c.complain); err != nil {
		return fmt.Errorf("--publish cannot work, as %w", err)
	}
	if p.wants(asComment) && !p.wants(asIssues) && p.forge.PullRequest == 0 {
		return fmt.Errorf("--publish comment cannot work, as %w", p.forge.NoPullRequest)
	}
	job.Token = p.forge.Token()
	p.publication.Job, p.publication.CI = job, p.forge.CI
	p.publication.Values = cmd.Flags().Changed("values") && values != "none"
	return nil
}

func (p *publishing) wants(kind string) bool { return slices.Contains(p.kinds, kind) }

// publish comes after the report is written and the history saved, so that a forge that is slow or down costs neither.
func (p *publishing) publish(ctx context.Context, c *console, r *report.Report, threshold report.Severity) error {
	if p.forge == nil {
		return nil
	}
	if ctx.Err() != nil {
		return errors.New("nothing was published, as the run was stopped")
	}
	run, err := p.publication.Of(r)
	if err != nil {
		return fmt.Errorf("nothing was published: %w", err)
	}
	var commentErr, issuesErr error
	if p.wants(asComment) && p.forge.PullRequest == 0 {
		c.complain("this job is not on a pull or merge request, so there is no comment")
	} else if p.wants(asComment) {
		commentErr = comment.Publish(ctx, p.forge, run, c.complain)
	}
	if p.wants(asIssues) {
		issuesErr = issues.Publish(ctx, p.forge, run, issues.Options{Threshold: threshold, MostNew: p.mostNew, Tell: c.complain})
	}
	return errors.Join(commentErr, issuesErr)
}
