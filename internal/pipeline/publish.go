package pipeline

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfstrata/tfstrata/internal/analysis/across"
	"github.com/tfstrata/tfstrata/internal/analysis/diff"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/analysis/pending"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/capture/bundle"
	"github.com/tfstrata/tfstrata/internal/capture/git"
	"github.com/tfstrata/tfstrata/internal/publish"
	"github.com/tfstrata/tfstrata/internal/publish/forge"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/relpath"
)

// Publication says how a finished report becomes issues and comments.
type Publication struct {
	*Job
	CI forge.CI
	// Targets are those of the run, and lead to its repository. For merge that is the settings file, if one is named.
	Targets []string
	// Merged is set where the report was read back, so that the job does not say how it was made.
	Merged bool
	// Values keeps the attribute values that the report has. Key is the user's name for the job, or "".
	Values bool
	Key    string
}

// Of returns a copy of a report that is fit to publish.
func (p Publication) Of(original *report.Report) (publish.Run, error) {
	var r report.Report
	encoded, err := json.Marshal(original)
	if err = cmp.Or(err, json.Unmarshal(encoded, &r)); err != nil {
		return publish.Run{}, err
	}
	root, isLive := p.root(), p.isLive()
	run := publish.Run{Report: &r, Key: cmp.Or(p.Key, p.backendKey(root)), Values: p.Values, CodeOnly: p.Question.CodeOnly, IsGone: func(name string) bool {
		_, err := os.Stat(filepath.Join(root, name))
		return errors.Is(err, fs.ErrNotExist) && !capture.IsURL(name) && name != "-" && git.Root(root) != ""
	}}
	for i, name := range namesIn(root, r.Stacks) {
		s, folder := r.Stacks[i], name
		if !filepath.IsAbs(name) {
			folder = filepath.Join(root, name)
		}
		file, err := p.settingsNear(folder)
		if err != nil {
			return publish.Run{}, err
		}
		rename(s, name)
		s.Label = "" // it can be the name of the checkout's folder
		if !p.Values {
			dropValues(s)
			dropQuotations(s)
		}
		subject := publish.Subject{Stack: s, Reproduce: p.reproduce(root, r.Command, s), Had: p.evidenceOf(&r, s, isLive), Needs: needsIn(s)}
		subject.CheckedAt = p.checkedAt(s)
		subject.Labels, subject.Assignees = file.Routing(folder, cmp.Or(s.Workspace, "default"))
		run.Subjects = append(run.Subjects, subject)
	}
	return run, nil
}

// root returns the folder that the stacks' names count from.
func (p Publication) root() string {
	here, _ := filepath.Abs(".") // with no current folder, no repository is found
	first, _ := filepath.Abs(cmp.Or(p.Targets...))
	return cmp.Or(git.Root(first), git.Root(here), p.CI.Checkout, here)
}

// namesIn returns the path of each stack in its repository. For a file, and for the stacks
// of several repositories that have one path, it is the way there from the root.
func namesIn(root string, stacks []*report.Stack) (names []string) {
	for _, s := range stacks {
		isAmbiguous := slices.ContainsFunc(stacks, func(other *report.Stack) bool { return other.Path == s.Path && other.Name != s.Name })
		if s.Path == "" || isAmbiguous {
			names = append(names, fromRoot(root, s.Name))
		} else {
			names = append(names, s.Path)
		}
	}
	return names
}

// rename gives a stack its path as its name. Where it was run by its absolute
// path, the folder of the checkout goes from its findings too, as each job may have another.
func rename(s *report.Stack, path string) {
	if checkout, found := strings.CutSuffix(s.Name, path); found && filepath.IsAbs(checkout) && checkout != "/" {
		for i, f := range s.Findings {
			s.Findings[i].Message, s.Findings[i].Fix = strings.ReplaceAll(f.Message, checkout, ""), strings.ReplaceAll(f.Fix, checkout, "")
		}
	}
	s.Name = path
}

// fromRoot returns a name as it is, unless it is the path of something below the root.
func fromRoot(root, name string) string {
	full, _ := filepath.Abs(name) // "" is below nothing
	if path := relpath.From(root, full); filepath.IsLocal(path) && !capture.IsURL(name) && name != "-" {
		return path
	}
	return name
}

// checkedAt returns when a stack's run started. A merged report may not say.
func (p Publication) checkedAt(s *report.Stack) time.Time {
	if !p.Merged {
		return p.Request.Now
	}
	if s.Run != nil {
		return s.Run.StartedAt
	}
	for _, piece := range s.EvidenceTimes {
		if piece.Source == report.LiveEvidence {
			return piece.At
		}
	}
	return time.Time{}
}

// isLive reports whether Terraform was to look at the stacks, with nothing saved in place of that.
func (p Publication) isLive() bool {
	isBundle := func(target string) bool {
		_, err := bundle.Open(target)
		return err == nil
	}
	files := p.Request.Files
	return !p.Request.Offline && files.State == "" && len(files.Plans) == 0 && !slices.ContainsFunc(p.Targets, isBundle)
}

// evidenceOf takes a merged report at its word where it cannot tell which flags made it.
func (p Publication) evidenceOf(r *report.Report, s *report.Stack, isLive bool) (had []publish.Evidence) {
	for evidence, has := range map[publish.Evidence]bool{
		publish.Live:       isLive && s.Binary != nil,
		publish.Mainline:   p.CI.PullRequest == 0 && !p.CI.OnSideBranch,
		publish.NormalPlan: s.Pending != nil,
		publish.Ignored:    s.Drift != nil,
		publish.History:    p.History != "" || p.Merged && s.Run != nil,
		publish.Fleet:      r.Shard == nil && r.Complete(),
		publish.Strict:     p.Question.Asks(pass.Strict) || p.Merged,
		publish.Packages:   p.Question.Asks(pass.Packages) || p.Merged,
	} {
		if has {
			had = append(had, evidence)
		}
	}
	return had
}

var neededByRule = map[string]publish.Evidence{pending.Unapplied.ID: publish.NormalPlan, "not-a-no-op": publish.Strict, "hash-mismatch": publish.Packages}

func needsIn(s *report.Stack) func(report.Finding) publish.Evidence {
	byPlace := map[report.Place]publish.Evidence{}
	for _, entry := range s.Drift {
		if at := (report.Place{Address: entry.Address, Path: entry.Path}); entry.Remembered {
			byPlace[at] = publish.History
		} else if entry.Absorbed {
			byPlace[at] = publish.Ignored
		}
	}
	return func(f report.Finding) publish.Evidence {
		switch {
		case diff.IsAnomaly(f.Rule):
			return publish.Person
		case across.IsRule(f.Rule):
			return publish.Fleet
		default:
			return cmp.Or(neededByRule[f.Rule], byPlace[report.Place{Address: f.Address, Path: f.Path}])
		}
	}
}
