package terragrunt

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
)

// generateStacks generates the units of the stack files that the unit and its dependencies come from.
func (o *Open) generateStacks(ctx context.Context) error {
	var homes []string
	for _, u := range o.related {
		if u.Place != nil {
			homes = append(homes, u.Place.Home)
		} else if o.reader.IsStack(u.Dir) {
			homes = append(homes, u.Dir)
		}
	}
	slices.Sort(homes)
	for _, home := range slices.Compact(homes) {
		if err := o.once(ctx, "stack "+o.mirror(home), func() error { return o.generate(ctx, o.mirror(home)) }); err != nil {
			return err
		}
	}
	return nil
}

func (o *Open) generate(ctx context.Context, home string) error {
	// Terragrunt generates the stack files below the folder too.
	err := filepath.WalkDir(home, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		places, _ := o.readerOfCopy().Places(dir) // Terragrunt says what is wrong with it
		for _, place := range places {
			if !o.holds(place.Dir) {
				return writesOutside(o.original(place.Pos.String()))
			}
		}
		return nil
	})
	if err != nil || !o.holds(home) {
		return cmp.Or(err, writesOutside(filepath.Join(o.original(home), unit.StackFile)))
	}
	p, err := o.launch(ctx, home, o.env(), "stack", "generate")
	if err != nil {
		return err
	}
	defer p.end()
	_, err = p.serve(ctx, o.answerer(ctx))
	return err
}

func (o *Open) readerOfCopy() *unit.Reader {
	return unit.NewReader(config.Dir(o.tree, ""), o.env(), o.mirror(o.root))
}

// refuseWrites looks for a generate block that would write outside the copy. Those of the
// dependencies run while the unit is rendered, so this goes by the files alone.
func (o *Open) refuseWrites() error {
	reader := o.readerOfCopy()
	for _, related := range o.related {
		u, _ := reader.Load(o.mirror(related.Dir)) // Terragrunt says what is wrong with it
		for _, file := range u.Generated {
			if filepath.IsAbs(file.Path) && !o.holds(file.Path) {
				return writesOutside(filepath.Join(related.Dir, file.Pos.String()))
			}
		}
	}
	return nil
}

func writesOutside(what string) error {
	return fmt.Errorf("%s would write outside the scratch copy of the repository, so the unit was not run: give it a path that is relative, or starts from get_repo_root()", what)
}
