package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/relpath"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
)

// unitAtBase returns the code of the unit as it was, or nil where that is not at hand. The
// earlier unit is only read: its hooks and commands do not run.
func (g *Gatherer) unitAtBase(ctx context.Context, committed config.Files) (config.Files, error) {
	u, reader := g.unit, unit.NewReader(committed, g.Driver.Env, g.unit.root)
	if !reader.IsUnit(u.Dir) {
		return config.Within(committed, u.Dir), nil // it may have been a plain root module
	}
	base, err := reader.Load(u.Dir)
	if _, broken := errors.AsType[*unit.SyntaxError](err); broken {
		return nil, err
	} else if err != nil || u.err != nil {
		g.Missing.Parts = append(g.Missing.Parts, fmt.Sprintf("%s%s: %s", report.GapOfBaseUnit, g.BaseName, cmp.Or(err, u.err)))
		return nil, nil
	}
	u.base = base
	module, found, err := g.moduleAtBase(ctx)
	if !found || err != nil {
		return nil, err
	}
	var like config.Files
	if u.run != nil {
		like = config.Dir(g.dir, "")
	}
	files, lacking := base.Code(module, like)
	if u.run != nil && lacking != nil {
		g.Missing.Parts = append(g.Missing.Parts, fmt.Sprintf("the code that was generated at %s (%s)", g.BaseName, lacking[0].Pos))
	}
	return files, nil
}

func (g *Gatherer) moduleAtBase(ctx context.Context) (module unit.Folder, found bool, err error) {
	u, base := g.unit, g.unit.base
	isKnown := !strings.Contains(base.Source, config.UnknownText)
	switch {
	case base.Module != "" && (base.Module != u.Module || relpath.Within(u.root, base.Module)):
		return base.LocalModule(), true, nil
	case base.Module != "": // git does not hold it
		return u.LocalModule(), true, nil
	case u.run != nil && isKnown && base.Source == u.Source:
		return unit.Folder{Files: config.Dir(g.dir, ""), Dir: g.dir, Hidden: slices.Collect(maps.Keys(g.Unit.Files))}, true, nil
	case u.run != nil && isKnown:
		dir, err := u.run.Download(ctx, base.Source)
		return unit.Folder{Files: config.Dir(dir, ""), Dir: dir}, true, err
	case base.Source != u.Source || !isKnown:
		g.Missing.Parts = append(g.Missing.Parts, fmt.Sprintf("the source that the unit had at %s: its code is not on disk", g.BaseName))
	}
	return module, false, nil
}

// inputsAtBase notes the inputs that were edited. The others keep the values that they have now.
func (g *Gatherer) inputsAtBase() {
	if g.unit == nil || g.unit.base == nil {
		return
	}
	now, was := g.unit.Inputs, g.unit.base.Inputs
	names := slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(was))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if now[name].Equal(was[name]) {
			continue
		}
		g.Unit.Edited = append(g.Unit.Edited, name)
		if text, isSet := was[name].Text(); isSet {
			g.Unit.BaseEnv = append(g.Unit.BaseEnv, "TF_VAR_"+name+"="+text)
		}
	}
	if g.Code == nil && g.Unit.Edited != nil {
		g.Missing.Parts = append(g.Missing.Parts, "what the edit of the inputs "+report.List(g.Unit.Edited, 5)+" does")
	}
}
