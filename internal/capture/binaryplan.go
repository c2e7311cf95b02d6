package capture

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/config"
)

const showByHand = "give the output of `terraform show -json FILE`"

// adoptPlanTarget makes a binary plan that was given as the target the plan of the stack that holds it, or else of the current one.
func (g *Gatherer) adoptPlanTarget() {
	for _, dir := range []string{filepath.Dir(g.Target), "."} {
		entries, _ := os.ReadDir(dir) // one that cannot be read is no stack
		if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return config.IsCode(entry.Name()) }) {
			g.Files.Plans = append([]string{g.Target}, g.Files.Plans...)
			g.Target, g.dir, g.Name, g.Label = dir, dir, NameOf(dir), labelOf(dir)
			return
		}
	}
}

// showBinaryPlans has Terraform convert the given plans that only it can read.
func (g *Gatherer) showBinaryPlans(ctx context.Context) bool {
	for _, path := range g.binaryPlans {
		saved, err := g.session.ShowPlan(ctx, path)
		if err != nil {
			return g.ok(fmt.Errorf("%s: %w", path, err))
		}
		g.refreshCode()
		if err := g.withFile(saved.JSONPath, g.readPlan); err != nil {
			return g.ok(unreadable(path, err))
		}
	}
	return len(g.binaryPlans) == 0 || g.acceptPlans()
}
