package remedy

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// reloadUnit reads a Terragrunt unit again if its file is edited, and notes the inputs that differ.
func (w *work) reloadUnit(d *draft) (err error) {
	before := w.Checkout.Unit
	if before == nil || d.files[before.Site().File()] == nil {
		return nil
	}
	if d.Unit, err = before.Reload(d.files); err != nil {
		return err
	}
	if !reflect.DeepEqual(settingsOf(before), settingsOf(d.Unit)) {
		return errors.New("the unit's source, backend, dependencies or generated files share the value")
	}
	for _, name := range slices.Sorted(maps.Keys(d.Unit.Inputs)) {
		if d.Unit.Inputs[name].Equal(before.Inputs[name]) {
			continue
		}
		text, isSet := d.Unit.Inputs[name].Text()
		if document, ok := value.Document(text); ok && strings.Contains(text, config.UnknownText) {
			text = value.Encode(filled(document, w.Evaluator().Variable(name)))
		}
		if !isSet || strings.Contains(text, config.UnknownText) {
			return errors.New("only Terragrunt can tell what becomes of the input " + name)
		}
		d.env = append(d.env, config.FromEnvironment+name+"="+text)
	}
	return nil
}

// settingsOf returns all of a unit that a plan of its working copy would not show a change to.
func settingsOf(u *unit.Unit) (texts []string) {
	texts = slices.Concat([]string{u.Source, u.Binary}, u.PlanArgs, u.Env)
	if u.Store != nil {
		texts = append(texts, value.Encode(u.Store))
	}
	for _, file := range u.Generated {
		texts = append(texts, file.Path, file.Contents)
	}
	for _, dependency := range u.Dependencies {
		texts = append(texts, dependency.Dir)
	}
	return texts
}

// filled takes each part of a value that is not known from another.
func filled(partial, known any) any {
	result := value.Edit(partial)
	value.Leaves(partial, func(path addr.Path, leaf any) {
		if leaf == config.UnknownText {
			result.Set(path, value.Get(known, path))
		}
	})
	return result.Value
}
