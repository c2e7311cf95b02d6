package capture

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfstrata/tfstrata/internal/capture/git"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// readBase reads the code as it was at a git revision.
func (g *Gatherer) readBase(ctx context.Context) {
	committed, err := git.Files(ctx, g.Target, g.Needs.Base, g.Driver.Env)
	if !g.ok(err) {
		return
	}
	files := withDownloads{committed, config.Dir(g.Target, g.dataDir)}
	g.Base, err = config.Load(files, g.codeOptions())
	g.BaseName = g.Needs.Base
	switch {
	case errors.Is(err, config.ErrNoCode):
		g.Notes = append(g.Notes, fmt.Sprintf("At %s this folder held no code, so there is nothing to compare with.", g.BaseName))
	case err != nil:
		g.Fail(fmt.Errorf("at %s: %w", g.BaseName, err))
	}
}

// withDownloads takes downloaded modules, which git does not hold, from the disk.
// The code reader passes over any whose source or version has changed since.
type withDownloads struct{ committed, disk config.Files }

func (w withDownloads) holder(path string) config.Files {
	if config.IsDownloaded(path) {
		return w.disk
	}
	return w.committed
}

func (w withDownloads) ReadDir(dir string) ([]string, error) { return w.holder(dir).ReadDir(dir) }

func (w withDownloads) ReadFile(name string) ([]byte, error) { return w.holder(name).ReadFile(name) }
