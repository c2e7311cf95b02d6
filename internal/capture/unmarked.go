package capture

import (
	"context"
	"encoding/json"
	"os"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/state"
)

// learnUnmarked makes up for the marks that the state of a [Gatherer.Scan] may lack.
func (g *Gatherer) learnUnmarked(ctx context.Context) {
	if g.visit == nil || g.unmarkedLearnt || g.WholeState() == nil || !redact.StateLacksMarks(g.Stack) {
		return
	}
	g.unmarkedLearnt = true
	unmarked := unmarkedState{g.State, g.Reread, g.Driver.CacheDir, nil}
	if g.session != nil && !g.Offline {
		unmarked.ask = func() *tfjson.ProviderSchemas { return g.askSchemas(ctx) }
	}
	g.ok(unmarked.learn(ctx, g.Secrets))
}

// askSchemas returns nil on any failure, which only withholds more.
func (g *Gatherer) askSchemas(ctx context.Context) (schemas *tfjson.ProviderSchemas) {
	path, err := g.session.Schema(ctx)
	if err != nil {
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(content, &schemas) != nil {
		return nil
	}
	return schemas
}

// unmarkedState is a state that may not mark what providers call sensitive.
type unmarkedState struct {
	*state.State
	source   evidence.Source
	cacheDir string
	// ask, if set, has the providers say.
	ask func() *tfjson.ProviderSchemas
}

// learn reads the objects of the types that the redactor does not know once more,
// with the schemas that can be had.
func (s unmarkedState) learn(ctx context.Context, r *redact.Redactor) error {
	providers, types := s.unknown(r)
	if len(types) == 0 {
		return nil
	}
	r.UseSchemas(terraform.CachedSchemas(s.cacheDir, providers))
	if _, left := s.unknown(r); len(left) > 0 && s.ask != nil {
		r.UseSchemas(s.ask())
	}
	_, err := readSource(ctx, s.source, state.ReadOptions{Visit: func(object *state.Object) {
		if types[object.Address.Type] {
			r.LearnUnmarked(object)
		}
	}})
	return err
}

func (s unmarkedState) unknown(r *redact.Redactor) (providers, types map[string]bool) {
	providers, types = map[string]bool{}, map[string]bool{}
	for i := range s.Objects {
		if object := &s.Objects[i]; !r.KnowsType(object) {
			providers[object.Provider.Source], types[object.Address.Type] = true, true
		}
	}
	return providers, types
}
