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
	committed, err := git.Files(ctx, g.inRepository(), g.Needs.Base, g.Driver.Env)
	if !g.ok(err) {
		return
	}
	g.BaseName = g.Needs.Base
	if g.unit != nil {
		committed, err = g.unitAtBase(ctx, committed)
	}
	if err == nil && committed != nil {
		g.Base, err = config.Load(config.WithDownloads(committed, config.Dir(g.dir, g.dataDir)), g.codeOptions())
	}
	switch {
	case errors.Is(err, config.ErrNoCode):
		g.Notes = append(g.Notes, fmt.Sprintf("At %s this folder held no code, so there is nothing to compare with.", g.BaseName))
	case err != nil:
		g.Fail(fmt.Errorf("at %s: %w", g.BaseName, err))
	}
	g.inputsAtBase()
}

// inRepository returns a folder of the stack's repository that is sure to exist.
func (g *Gatherer) inRepository() string {
	if g.unit != nil {
		return g.unit.root
	}
	return g.Target
}
