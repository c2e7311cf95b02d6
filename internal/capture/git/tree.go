package git

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// The modes of tree entries that are no plain files.
const (
	folderMode    = "040000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// entry is a file, link, folder or submodule of a commit.
type entry struct {
	repository     *repository
	mode, id, path string
	parent         *entry
	children       map[string]*entry
	content        []byte // nil until it is read
}

func (e *entry) isFolder() bool { return e.mode == folderMode || e.mode == submoduleMode }

// list makes the whole tree of a commit the content of e.
func (e *entry) list(ctx context.Context, r *repository, commit string) error {
	out, err := r.output(ctx, "", "ls-tree", "-r", "-t", "-z", commit)
	if err != nil {
		return err
	}
	e.mode, e.children = folderMode, map[string]*entry{}
	folders := map[string]*entry{".": e}
	for line := range strings.SplitSeq(out, "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		fields, parent := strings.Fields(about), folders[path.Dir(name)]
		if len(fields) != 3 || parent == nil {
			continue
		}
		child := &entry{repository: r, mode: fields[0], id: fields[2], path: name, parent: parent}
		parent.children[path.Base(name)] = child
		if child.mode == folderMode {
			child.children, folders[name] = map[string]*entry{}, child
		}
	}
	return nil
}

// step goes from e to a name in it, to "." or to "..".
func (e *entry) step(ctx context.Context, name string) (*entry, error) {
	if e.mode == submoduleMode {
		if err := e.enter(ctx); err != nil {
			return nil, err
		}
	}
	switch {
	case name == "." || name == "":
		return e, nil
	case name == ".." && e.parent == nil:
		return nil, errOutside
	case name == "..":
		return e.parent, nil
	case e.children[name] == nil:
		return nil, fs.ErrNotExist
	default:
		return e.children[name], nil
	}
}

// enter lists a submodule at the commit that its parent recorded.
func (e *entry) enter(ctx context.Context) error {
	inner := *e.repository
	inner.dir = filepath.Join(inner.dir, filepath.FromSlash(e.path))
	if _, err := os.Stat(filepath.Join(inner.dir, ".git")); err != nil {
		return fmt.Errorf("the submodule %s is not checked out, so the %w", e.path, fs.ErrNotExist)
	}
	if err := e.list(ctx, &inner, e.id); err != nil {
		return fmt.Errorf("the submodule %s cannot be read at %s (%w): run `git fetch` in it", e.path, e.id, err)
	}
	return nil
}

func (e *entry) fileNames() []string {
	var names []string
	for name, child := range e.children {
		if !child.isFolder() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// read fills in e's content. The same process reads the links and the code files
// in e's folder, because they are usually needed next.
func (e *entry) read(ctx context.Context) error {
	if e.content != nil {
		return nil
	}
	batch, ids := []*entry{e}, []string{e.id}
	for name, other := range e.parent.children {
		if other != e && other.content == nil && !other.isFolder() && (other.mode == linkMode || config.IsCode(name)) {
			batch, ids = append(batch, other), append(ids, other.id)
		}
	}
	out, err := e.repository.output(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--batch")
	if err != nil {
		return err
	}
	for _, file := range batch {
		// Each answer is "ID blob SIZE\nCONTENT\n", or "ID missing\n".
		header, rest, _ := strings.Cut(out, "\n")
		size, err := strconv.Atoi(header[strings.LastIndex(header, " ")+1:])
		if err != nil || size >= len(rest) {
			return errPartial
		}
		file.content, out = []byte(rest[:size]), rest[size+1:]
	}
	return nil
}
