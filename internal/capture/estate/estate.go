// Package estate finds which stacks of a repository read each other, from their code alone. It
// starts neither Terraform nor Terragrunt.
package estate

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"sync"

	"github.com/tfstrata/tfstrata/internal/capture/git"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
)

// Surroundings is what a run knows of the stacks around its own. Folders are given by their [RealPath].
type Surroundings struct {
	// Around returns the folder in which to look for a stack's neighbours.
	Around func(dir string) string
	// Discover lists the stacks under such a folder.
	Discover func(root string) []string
	// Configure returns a stack's options, and the workspaces that the settings give it.
	Configure func(dir string) (terraform.Options, []string)
	// Names has those of the run's own stacks.
	Names map[string]string
	Env   []string
}

// Finder reads each repository once. It is safe for concurrent use.
type Finder struct {
	surroundings Surroundings
	mu           sync.Mutex
	// estates are by folder and git revision.
	estates map[[2]string]*estate
}

// NewFinder returns a finder that has read nothing yet.
func NewFinder(s Surroundings) *Finder {
	return &Finder{surroundings: s, estates: map[[2]string]*estate{}}
}

// estate is the stacks under one folder, as they are or were.
type estate struct {
	Surroundings
	root    string
	files   config.Files
	reader  *unit.Reader
	members map[string]*Member
	all     func() []*Member
	// reads holds those of all members, by the workspace that they were asked for.
	reads map[string][]read
	// evaluated holds those of one member in one workspace.
	evaluated map[workspaceOf][]read
}

func (f *Finder) newEstate(root string, files config.Files, dirs func() []string) *estate {
	e := &estate{
		Surroundings: f.surroundings, root: root, files: files, reader: unit.NewReader(files, f.surroundings.Env, git.Root(root)),
		members: map[string]*Member{}, reads: map[string][]read{}, evaluated: map[workspaceOf][]read{},
	}
	e.all = sync.OnceValue(func() (all []*Member) {
		for _, dir := range dirs() {
			all = append(all, e.member(dir))
		}
		return all
	})
	return e
}

func (f *Finder) around(dir string) *estate {
	root := f.surroundings.Around(dir)
	key := [2]string{root}
	if f.estates[key] == nil {
		f.estates[key] = f.newEstate(root, config.Dir(root, ""), func() []string { return f.surroundings.Discover(root) })
	}
	return f.estates[key]
}

// Question is about one stack.
type Question struct {
	// Own is as it was captured, and Name as it is reported.
	Own  *Member
	Name string
	// Workspace is "" where it is not known.
	Workspace string
	// Readers looks for those too. Base is a git revision at which to do so as well, or "".
	Readers bool
	Base    string
}

// Links answers a question.
func (f *Finder) Links(ctx context.Context, q Question) (*evidence.Links, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	e, links, workspace := f.around(q.Own.Dir), &evidence.Links{}, cmp.Or(q.Workspace, defaultWorkspace)
	for _, r := range e.readsOf(q.Own, workspace) {
		links.Reads = append(links.Reads, e.named(q, r))
	}
	if !q.Readers {
		return links, nil
	}
	links.Searched = e.name(q, e.root)
	links.Readers, links.Doubtful = e.readersOf(q, workspace)
	for _, m := range e.all() {
		if m.unread && m.Dir != q.Own.Dir {
			links.Unread = append(links.Unread, e.name(q, m.Dir))
		} else if m.incomplete && m.Dir != q.Own.Dir {
			links.Incomplete = append(links.Incomplete, e.name(q, m.Dir))
		}
	}
	if q.Base == "" {
		return links, nil
	}
	former, err := f.at(ctx, e, q.Base)
	if err == nil {
		links.Former, _ = former.readersOf(q, workspace)
		links.Doubtful = append(links.Doubtful, e.strays(q, workspace, links.Former)...)
	}
	return links, err
}

// at returns an estate as it was at a revision.
func (f *Finder) at(ctx context.Context, now *estate, revision string) (*estate, error) {
	key := [2]string{now.root, revision}
	if f.estates[key] != nil {
		return f.estates[key], nil
	}
	// Other stacks use it after this one's time is up.
	files, err := git.Files(context.WithoutCancel(ctx), now.root, revision, f.surroundings.Env)
	if err != nil {
		return nil, err
	}
	f.estates[key] = f.newEstate(now.root, files, func() (dirs []string) {
		for _, m := range now.all() {
			dirs = append(dirs, m.Dir)
		}
		return dirs
	})
	return f.estates[key], nil
}

func (e *estate) named(q Question, r read) evidence.Read {
	r.Reader = e.name(q, r.reader.Dir)
	if r.producer != nil {
		r.Stack = e.name(q, r.producer.Dir)
	}
	return r.Read
}

// name spells a folder as the run does, or else as seen from the stack that is asked about.
func (e *estate) name(q Question, dir string) string {
	relative, err := filepath.Rel(q.Own.Dir, dir)
	if err != nil {
		return filepath.ToSlash(dir)
	}
	return cmp.Or(e.Names[dir], path.Join(q.Name, filepath.ToSlash(relative)))
}
