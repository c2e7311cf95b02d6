package terragrunt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfstrata/tfstrata/internal/sys/stop"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
)

// keepOutputs is how long the outputs of a state serve the units that depend on it.
const keepOutputs = 2 * time.Minute

// outputs are those of one dependency's state.
type outputs struct {
	// unit is nil where only the store says whose they are.
	unit   *unit.Unit
	store  config.Store
	text   string
	byName map[string]state.Output
	readAt time.Time
}

// output answers `output -json` through a session, which is read-only as Terragrunt's own init is not.
func (o *Open) output(ctx context.Context, p *process, c *call) (string, error) {
	owner := o.unitAt(c.Dir)
	if owner != nil {
		links := o.linkOwnFiles(owner, c.Dir)
		defer func() {
			for _, link := range links {
				_ = os.Remove(link)
			}
		}()
	}
	read, err := o.readOutputs(ctx, p, c)
	if err != nil {
		return "", fmt.Errorf("the outputs of a dependency cannot be read: %s", strings.ReplaceAll(err.Error(), o.tree, ""))
	}
	read.unit = owner
	o.served = append(o.served, &read)
	return read.text, nil
}

func (o *Open) readOutputs(ctx context.Context, p *process, c *call) (outputs, error) {
	session, store, err := o.session(p, c)
	if err != nil {
		return outputs{}, err
	}
	closeSession := stop.Of(ctx).Hold(session.Close)
	defer func() { _ = closeSession() }() // its outputs are read
	// The environment can name the state too. An assumed role has other credentials each time.
	env := slices.DeleteFunc(p.added(c), func(entry string) bool {
		return strings.HasPrefix(entry, "AWS_") || strings.HasPrefix(entry, "TF_VAR_")
	})
	key := fmt.Sprintf("outputs %q", []string{fmt.Sprint(store), session.Workspace(), fmt.Sprint(slices.Sorted(slices.Values(env)), slices.Sorted(slices.Values(o.inits[c.Dir].flags)))})
	release, err := o.takeTurn(ctx, key)
	if err != nil {
		return outputs{}, err
	}
	defer release()
	stored, _ := o.outputs.Load(key)
	if kept, ok := stored.(outputs); ok && store.Type != "local" && time.Since(kept.readAt) < keepOutputs {
		return kept, nil
	}
	text, err := session.Outputs(ctx)
	if err != nil {
		return outputs{}, err
	}
	read := outputs{store: store, text: string(text), readAt: time.Now()}
	if json.Unmarshal(text, &read.byName) != nil {
		return outputs{}, errors.New("its state is damaged: run `tfstrata state` on it")
	}
	o.outputs.Store(key, read)
	return read, nil
}

// mayBeOf reports whether nothing that is known of a unit rules out that these are its outputs.
func (s *outputs) mayBeOf(u *unit.Unit) bool {
	if s.unit != nil {
		return s.unit.Dir == u.Dir
	}
	if u.Store == nil {
		return len(u.Files) == 0 // it could not be read
	}
	for name, setting := range u.Store.Settings {
		if actual, has := s.store.Settings[name]; has && actual != setting && !strings.Contains(setting, config.UnknownText) {
			return false
		}
	}
	return u.Store.Type == s.store.Type || u.Store.Type == config.UnknownText
}

// findMocks holds each dependency's mock_outputs against the outputs that it really has. Terragrunt
// does not say when it fills a gap. Where it is in doubt whose outputs are whose, a gap in any counts.
func (o *Open) findMocks() {
	o.Outputs, o.Mocked = map[string]map[string]state.Output{}, map[string][]string{}
	for name, d := range o.rendered.Dependency {
		dir := under(o.unit.Dir, o.original(d.Path))
		if strings.HasSuffix(dir, ".hcl") {
			dir = filepath.Dir(dir)
		}
		producer, _ := o.reader.Load(dir) // with none of its settings, any outputs may be its own
		candidates := slices.DeleteFunc(slices.Clone(o.served), func(s *outputs) bool { return !s.mayBeOf(producer) })
		if d.Skip || d.Enabled != nil && !*d.Enabled {
			candidates = nil
		}
		o.Outputs[name] = map[string]state.Output{}
		for _, s := range candidates {
			maps.Copy(o.Outputs[name], s.byName)
		}
		maps.DeleteFunc(o.Outputs[name], func(output string, _ state.Output) bool { return !o.uses(name, output) })
		for _, output := range slices.Sorted(maps.Keys(d.Mocks)) {
			lacks := func(s *outputs) bool { return d.fillsIn(output, s.byName) }
			if o.uses(name, output) && (len(candidates) == 0 || slices.ContainsFunc(candidates, lacks)) {
				o.Mocked[name] = append(o.Mocked[name], output)
			}
		}
	}
}

// uses errs towards yes, where the unit's files could not be followed.
func (o *Open) uses(dependency, output string) bool {
	return !slices.ContainsFunc(o.unit.Dependencies, func(d unit.Dependency) bool { return d.Name == dependency }) ||
		slices.ContainsFunc(o.unit.Uses, func(use unit.Use) bool {
			return (use.Dependency == dependency || use.Dependency == "") && (use.Output == output || use.Output == "")
		})
}

// fillsIn reports whether a mock stands for an output, or for a part of it.
func (d renderedDependency) fillsIn(output string, actual map[string]state.Output) bool {
	found, has := actual[output]
	decoded, _ := value.Decode(found.Value) // a raw message is valid JSON, or absent
	return !has || strings.HasPrefix(d.Strategy, "deep") && addsKeys(d.Mocks[output], decoded)
}

func addsKeys(mock, actual any) bool {
	mocked, _ := mock.(map[string]any)
	members, isObject := actual.(map[string]any)
	for name, inner := range mocked {
		if member, has := members[name]; isObject && (!has || addsKeys(inner, member)) {
			return true
		}
	}
	return false
}
