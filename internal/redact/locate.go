package redact

import (
	"iter"
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Locate returns the places in the attributes of objects that hold a secret. Call
// it once all the evidence has been learnt.
func (r *Redactor) Locate(objects iter.Seq[*state.Object]) []report.Secret {
	secrets, plain := []report.Secret{}, plainKeys{}
	for object := range objects {
		shape := r.shapeOf(object)
		if suspects := r.suspectsAndCopies(object, shape, plain); suspects != nil {
			secrets = append(secrets, r.locateAmong(value.Attributes(suspects), object, shape)...)
		}
	}
	return secrets
}

func (r *Redactor) locateAmong(attributes map[string]any, object *state.Object, shape *value.Shape) []report.Secret {
	l := locator{Redactor: r, namedByProvider: true, about: report.Secret{Address: object.Address.String(), Deposed: object.Deposed}}
	for _, mark := range object.Sensitive {
		// The attributes have lost the wrappers of their dynamic values.
		if len(mark) > 1 && mark[1].Attr == "value" && value.Get(attributes, mark) == nil {
			mark = slices.Concat(mark[:1], mark[2:])
		}
		l.marks = append(l.marks, mark)
	}
	l.walk(make(addr.Path, 0, 8), attributes, shape, false)
	return l.found
}

// LocateInOutput is [Redactor.Locate] for an output of the root module.
func (r *Redactor) LocateInOutput(name string, output state.Output) []report.Secret {
	v, _ := value.Decode(output.Value) // the state reader has checked it
	l := locator{Redactor: r, about: report.Secret{Address: "output." + name}}
	if output.Sensitive {
		l.marks = []addr.Path{{}}
	}
	l.walk(nil, v, nil, r.byName(map[string]any{name: v}, name) > 0)
	return l.found
}

// locator searches one object or output.
type locator struct {
	*Redactor
	about report.Secret
	marks []addr.Path
	// namedByProvider is set where the outermost names are not the user's text.
	namedByProvider bool
	found           []report.Secret
}

// walk stops at the outermost place that is secret as a whole.
func (l *locator) walk(path addr.Path, v any, shape *value.Shape, named bool) {
	if reason := l.reason(path, v, shape, named); reason != "" {
		if holdsAnything(v) {
			secret := l.about
			secret.Path, secret.Reason = path.String(), reason
			l.found = append(l.found, secret)
		}
		return
	}
	switch v := v.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			step := value.Member(name)
			if shape.Kind() == value.Map || shape.Kind() == value.Unknown && len(path)%2 == 1 {
				step = addr.Step{Key: addr.StringKey(name)}
			}
			l.walk(append(path, step), v[name], shape.Child(name), l.byName(v, name) > 0)
		}
	case []any:
		for i, element := range v {
			l.walk(append(path, addr.Step{Key: addr.IntKey(i)}), element, shape.Child(""), l.byFlag(v, i) > 0)
		}
	}
}

// reason says why a value is secret as a whole, or returns "".
func (l *locator) reason(path addr.Path, v any, shape *value.Shape, named bool) report.SecretReason {
	switch {
	case slices.ContainsFunc(l.marks, func(mark addr.Path) bool { return mark.Contains(path) }):
		return report.SecretMarked
	case shape.Traits().Sensitive:
		return report.SecretSchema
	case named:
		return report.SecretName
	}
	switch v := v.(type) {
	case map[string]any:
		// A path must not spell out a key that is a secret.
		for name := range v {
			if (len(path) > 0 || !l.namedByProvider) && l.isSecretKey(name) {
				return report.SecretCopy
			}
		}
	case string:
		if !l.isSecretString(l.about.Address, v) {
			return ""
		}
		if (&Redactor{names: l.names}).isSecretString("", v) {
			return report.SecretContent
		}
		return report.SecretCopy
	}
	return ""
}

func holdsAnything(v any) (holds bool) {
	value.Leaves(v, func(_ addr.Path, leaf any) { holds = holds || leaf != "" })
	return holds
}
