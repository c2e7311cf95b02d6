package capture

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// planUnmasked plans the code without its ignore_changes. What a failed plan did
// reach is still used.
func (g *Gatherer) planUnmasked(ctx context.Context) {
	saved, err := g.session.PlanUnmasked(ctx)
	switch {
	case errors.Is(err, terraform.ErrRemotePlans):
		g.Notes = append(g.Notes, "--deep was skipped: this workspace plans remotely, with variables that a local copy would lack.")
	case err != nil:
		g.Fail(fmt.Errorf("--deep, on a copy of the code without ignore_changes: %w", err))
	}
	if saved == nil {
		return
	}
	g.refreshCode()
	g.Unmasked = g.readPlanAs(saved.JSONPath, "")
	if g.Unmasked == nil {
		return
	}
	for _, resource := range g.Unmasked.JSON.ResourceChanges {
		change := resource.Change
		change.AfterUnknown = flagPlaces(change.AfterUnknown, change.Before, change.After, saved.Places)
	}
}

// flagPlaces adds to a tree of unknown flags each planned text that names one of
// the places and differs from reality, since the place may be all that differs.
func flagPlaces(flags, before, after any, places []string) any {
	if flags == true || !namesPlace(after, places) || value.Equal(before, after, nil) {
		return flags
	}
	members, isObject := after.(map[string]any)
	if !isObject {
		return true
	}
	actual, _ := before.(map[string]any)
	inner, _ := flags.(map[string]any)
	flagged := make(map[string]any, len(members))
	maps.Copy(flagged, inner)
	for name, member := range members {
		flagged[name] = flagPlaces(inner[name], actual[name], member, places)
	}
	return flagged
}

func namesPlace(v any, places []string) (found bool) {
	value.Leaves(v, func(_ addr.Path, leaf any) {
		text, _ := leaf.(string)
		found = found || slices.ContainsFunc(places, func(place string) bool { return strings.Contains(filepath.ToSlash(text), place) })
	})
	return found
}
