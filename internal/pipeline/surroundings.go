package pipeline

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/capture/git"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/pipeline/fleet"
)

// nearby is how many folders deep the search for a stack's neighbours goes, where nothing bounds it.
const nearby = 3

// newFinder returns what finds the stacks around those of a run. No filter applies to
// them: a stack that is left out of a run still reads the others.
func (j *Job) newFinder(targets, stacks []string) *estate.Finder {
	env, names, searched := j.Request.Driver.Env, map[string]string{}, []string(nil)
	for _, stack := range stacks {
		names[estate.RealPath(stack)] = capture.NameOf(stack)
	}
	for i := 0; j.Recursive && i < len(targets); i++ {
		searched = append(searched, estate.RealPath(targets[i]))
	}
	around := func(dir string) string { return cmp.Or(git.Root(dir), outsideRepository(dir, searched)) }
	return estate.NewFinder(estate.Surroundings{
		Env: env, Names: names, Around: around,
		Discover: func(root string) []string {
			filter := fleet.Filter{}
			if git.Root(root) == "" && !slices.Contains(searched, root) {
				filter.Depth = nearby
			}
			dirs, _, _ := fleet.Discover([]string{root}, filter, env) // what is no folder has no stacks
			for dir := range names {
				if around(dir) == root {
					dirs = append(dirs, dir)
				}
			}
			slices.Sort(dirs)
			return slices.Compact(dirs)
		},
		Configure: func(dir string) (terraform.Options, []string) {
			options := j.Request.Driver
			if names[dir] == "" { // the flags are not meant for it
				options = terraform.Options{Env: env}
			}
			if j.Settings == nil {
				return options, nil
			}
			target := cmp.Or(names[dir], dir)
			return j.Settings.Configure(target, options), slices.Clone(j.Settings.Workspaces(target))
		},
	})
}

// outsideRepository returns the folder that was searched, the current one or the stack's parent, whichever first
// lies above the stack. It never gives one as wide as the home folder.
func outsideRepository(dir string, searched []string) string {
	home, _ := os.UserHomeDir() // there may be none
	for _, root := range slices.Concat(searched, []string{estate.RealPath("."), filepath.Dir(dir)}) {
		isWide := root == home || root == filepath.Dir(root) || root == estate.RealPath(os.TempDir())
		if strings.HasPrefix(dir, root+string(filepath.Separator)) && (!isWide || slices.Contains(searched, root)) {
			return root
		}
	}
	return dir
}
