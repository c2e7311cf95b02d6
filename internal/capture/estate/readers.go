package estate

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// workspaceOf is a workspace that a stack has, or may have. It is unknown for "".
type workspaceOf struct {
	member    *Member
	workspace string
}

// readersOf returns the reads of a stack, and those that may be of it.
func (e *estate) readersOf(q Question, workspace string) (readers, doubtful []evidence.Read) {
	own := e.member(q.Own.Dir)
	for _, r := range e.everyRead(workspace) {
		if r.producer == own {
			readers = withRead(readers, e.named(q, r), workspace)
		} else if r.mayBeOf(own) {
			doubtful = withRead(doubtful, e.named(q, r), workspace)
			for _, found := range e.inLikelyWorkspaces(r, own) {
				readers = withRead(readers, e.named(q, found), workspace)
			}
		}
	}
	return readers, slices.DeleteFunc(doubtful, func(r evidence.Read) bool { return slices.ContainsFunc(readers, isLike(r)) })
}

// isLike matches the same read in another run of its stack.
func isLike(r evidence.Read) func(evidence.Read) bool {
	return func(other evidence.Read) bool {
		return other.Reader == r.Reader && other.Source == r.Source && other.Pos == r.Pos && other.Output == r.Output && other.Input == r.Input
	}
}

// withRead keeps the first of like reads, unless a later one is of the workspace at hand.
func withRead(list []evidence.Read, r evidence.Read, workspace string) []evidence.Read {
	at := slices.IndexFunc(list, isLike(r))
	if at < 0 {
		return append(list, r)
	}
	if r.Workspace == workspace && list[at].Workspace != workspace {
		list[at] = r
	}
	return list
}

// everyRead takes each stack in its own workspaces, and in one more: a reader often follows terraform.workspace.
// Where the settings do not say how a stack is run, it takes each way in which it may be.
func (e *estate) everyRead(workspace string) []read {
	if all, done := e.reads[workspace]; done {
		return all
	}
	var all []read
	for _, m := range e.all() {
		for _, own := range slices.Compact(slices.Sorted(slices.Values(append([]string{workspace, m.Inputs.Workspace}, m.workspaces...)))) {
			all = append(all, e.readsIn(m, own)...)
		}
		for _, file := range m.spareFiles {
			for _, r := range e.readsOf(m, workspace, file) {
				r.When = "with " + file.Name
				all = append(all, r)
			}
		}
		if m.workspaces == nil && m.Code != nil && m.Code.HasRemotes() {
			all = append(all, e.byWorkspace(m, workspace)...)
		}
	}
	e.reads[workspace] = all
	return all
}

// byWorkspace returns, as unresolved, the reads for which the reader's workspace decides whose state they are of.
func (e *estate) byWorkspace(m *Member, workspace string) (open []read) {
	isOpen := func(r read) bool { return r.Unresolved != "" && !r.Outside }
	for _, r := range e.readsIn(m, "") {
		if !isOpen(r) || slices.ContainsFunc(e.readsIn(m, workspace), func(other read) bool { return other.Source == r.Source && isOpen(other) }) {
			continue
		}
		// A key may spell out the workspace of one and the same stack.
		if !slices.ContainsFunc(e.readsIn(m, config.UnknownText), func(other read) bool {
			return other.Source == r.Source && other.producer != nil && other.Workspace == ""
		}) {
			r.Unresolved, r.byWorkspace = "that depends on its workspace; give it its workspaces in .tfstrata.hcl", true
			open = append(open, r)
		}
	}
	return open
}

// readsIn evaluates a member in a workspace, once. Callers leave the result as it is.
func (e *estate) readsIn(m *Member, workspace string) []read {
	key := workspaceOf{m, workspace}
	if _, done := e.evaluated[key]; !done {
		e.evaluated[key] = e.readsOf(m, workspace)
	}
	return e.evaluated[key]
}

var word = regexp.MustCompile(`[[:alnum:]]+`)

// inLikelyWorkspaces returns a reader's reads of a stack in the workspaces that are named like that stack's
// folders. Its key is not tried, as the name of a workspace is printed.
func (e *estate) inLikelyWorkspaces(r read, producer *Member) (found []read) {
	if !r.byWorkspace {
		return nil
	}
	folders := strings.TrimPrefix(producer.Dir, e.root)
	for _, name := range slices.Concat(strings.Split(folders, string(os.PathSeparator))[1:], word.FindAllString(folders, -1)) {
		for _, other := range e.readsIn(r.reader, name) {
			if other.producer == producer {
				other.When = "in the workspace " + name
				found = append(found, other)
			}
		}
	}
	return found
}

// strays returns the reads that were of a stack, and now name a state that no stack keeps.
func (e *estate) strays(q Question, workspace string, former []evidence.Read) (strays []evidence.Read) {
	for _, r := range e.everyRead(workspace) {
		named := e.named(q, r)
		if r.Outside && slices.ContainsFunc(former, func(was evidence.Read) bool {
			return was.Reader == named.Reader && was.Source == r.Source && was.When == r.When && was.Output == r.Output
		}) {
			named.Unresolved = "it was, and no stack here now keeps the state that it names"
			strays = withRead(strays, named, workspace)
		}
	}
	return strays
}

// spareVarFiles returns the variable files of a stack that Terraform does not read unasked, such as envs/prod.tfvars.
func spareVarFiles(dir string) (spare []config.VarFile) {
	files := config.Dir(dir, "")
	names, _ := doublestar.Glob(os.DirFS(dir), "{,*/,*/*/}*.{tfvars,tfvars.json}", doublestar.WithFilesOnly()) // the pattern is valid
	slices.Sort(names)
	for _, name := range names {
		beside, _ := files.ReadDir(path.Dir(name))
		isOwn := path.Dir(name) == "." || !strings.HasPrefix(name, ".") && !slices.ContainsFunc(beside, config.IsCode)
		if isOwn && !config.IsAutoVarFile(name) {
			spare = withVarFile(spare, name, filepath.Join(dir, name))
		}
	}
	return spare
}
