package redact

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/redact/document"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// shortestLeaf is the length below which an incidental secret is searched for
// only in its own object.
const shortestLeaf = 6

// learner learns the secrets of one object, or with no address, of a variable or an output.
type learner struct {
	*Redactor
	address string
}

// Learn takes in the value of something sensitive, such as a variable.
func (r *Redactor) Learn(name string, v any) { learner{r, ""}.sensitive(name, v) }

// LearnObject learns the secrets of an object in state.
func (r *Redactor) LearnObject(object *state.Object) {
	shape := r.shapeOf(object)
	attributes := r.suspects(object, shape)
	if len(attributes) == 0 {
		return
	}
	l := learner{r, object.Address.String()}
	for _, path := range object.Sensitive {
		l.sensitive(value.LastName(path), value.Get(attributes, path))
	}
	l.from(attributes, nil, shape)
}

// LearnOutputs learns the sensitive outputs of a state.
func (r *Redactor) LearnOutputs(outputs map[string]state.Output) {
	for name, output := range outputs {
		if v, err := value.Decode(output.Value); err == nil {
			r.learnValue(name, v, output.Sensitive)
		}
	}
}

func (r *Redactor) learnValue(name string, v any, sensitive bool) {
	learner{r, ""}.from(map[string]any{name: v}, map[string]any{name: sensitive}, nil)
}

// LearnLiteral takes in a string that the code gives to a resource, under the
// names that lead to it. Unless it is a secret there, it is written in the open.
func (r *Redactor) LearnLiteral(resource addr.Resource, names []string, text string) {
	shape := r.schemas.shapeOf("", resource.Mode, resource.Type)
	for _, name := range names {
		if kind := shape.Kind(); kind == value.List || kind == value.Set {
			shape = shape.Child("")
		}
		if shape = shape.Child(name); shape.Traits().Sensitive || r.naming(name).sure > 0 {
			return
		}
	}
	r.open[text], r.matcher = true, nil
}

// from finds the secrets in a value by marks, schema and names.
func (l learner) from(v, marks any, shape *value.Shape) {
	l.byMarks("", v, marks, shape)
	l.eachNamed(v, l.named)
}

func (l learner) byMarks(name string, v, marks any, shape *value.Shape) {
	if marks == true || shape.Traits().Sensitive {
		l.sensitive(name, v)
		return
	}
	if marks == nil && shape == nil {
		return
	}
	switch v := v.(type) {
	case map[string]any:
		memberMarks, _ := marks.(map[string]any)
		for name, member := range v {
			l.byMarks(name, member, memberMarks[name], shape.Child(name))
		}
	case []any:
		elementMarks, _ := marks.([]any)
		for i, element := range v {
			var mark any
			if i < len(elementMarks) {
				mark = elementMarks[i]
			}
			l.byMarks(name, element, mark, shape.Child(""))
		}
	}
}

// sensitive learns a value that is marked as a whole.
func (l learner) sensitive(name string, v any) {
	if text, ok := scalarText(v); ok {
		sure := max(marked, l.naming(name).sure)
		// A parameter store marks every value, "prod" and "5432" too.
		if sure == named || l.address == "" || !isPlain(text) || isLongWord(text) {
			l.everywhere(text, sure)
		}
		l.here(v, sure)
	}
	l.leaves(v, false)
	l.eachNamed(v, func(secret any, sure certainty) {
		if text, ok := scalarText(secret); ok && sure == named {
			l.everywhere(text, sure)
		}
		l.named(secret, sure)
	})
}

// named learns a value that only its name makes a secret. A word there, such as
// "none" or "disabled", is left to be printed where it stands in another object.
func (l learner) named(v any, sure certainty) {
	if text, ok := v.(string); ok && sure == named {
		if len(text) >= shortestLeaf && !isPlain(text) {
			l.everywhere(text, sure)
		}
		l.here(text, sure)
	}
	l.leaves(v, true)
}

func scalarText(v any) (string, bool) {
	if _, isSwitch := v.(bool); isSwitch {
		return "", false
	}
	return value.Text(v)
}

func (l learner) everywhere(text string, sure certainty) {
	text = strings.TrimSpace(text)
	if len(text) >= shortest && text != "true" && text != "false" && text != "null" && l.secrets[text] < sure {
		l.secrets[text], l.matcher = sure, nil
	}
}

// here keeps, for this object alone, what may not be searched for everywhere.
func (l learner) here(v any, sure certainty) {
	text := textOf(v)
	_, isString := v.(string)
	tooCommon := text == "" || text == "true" || text == "false" || !isString && len(text) < shortest
	if secret := (localSecret{l.address, text}); l.address != "" && !tooCommon && (len(text) < distinctive || isPlain(text)) {
		l.local[secret] = max(l.local[secret], sure)
	}
}

// leaves learns what lies in a secret, down into the documents that it holds.
// Where only a name made it one, the leaves that describe it are left out.
func (l learner) leaves(v any, byName bool) {
	_, isScalar := scalarText(v)
	l.eachLeaf(v, byName, func(leaf any) {
		text := textOf(leaf)
		if !isScalar || byName {
			l.leaf(leaf, byName)
		}
		for inner := range document.Within(text) {
			l.eachLeaf(inner, byName, func(leaf any) { l.leaf(leaf, byName) })
		}
		// A diff shows single lines of a key or a certificate.
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); len(line) >= 2*distinctive && !strings.ContainsAny(line, " :<") {
				l.everywhere(line, incidental)
			}
		}
	})
}

func (l learner) leaf(leaf any, byName bool) {
	switch text := textOf(leaf); {
	case reference.MatchString(text):
	case isPlain(text):
		if isLongWord(text) {
			l.here(leaf, incidental)
		}
		if !byName {
			l.plainLeaves[text], l.matcher = true, nil
		}
	case len(text) < shortestLeaf:
		l.here(leaf, incidental)
	default:
		l.everywhere(text, incidental)
	}
}

func (l learner) eachLeaf(v any, byName bool, visit func(leaf any)) {
	switch v := v.(type) {
	case nil, bool:
	case map[string]any:
		for name, member := range v {
			if describes := byName && l.naming(name).describing; !describes && !l.identifies(v, name) {
				l.eachLeaf(member, byName, visit)
			}
		}
	case []any:
		for _, element := range v {
			if !isFlag(element) || looksGenerated(textOf(element)[1:]) {
				l.eachLeaf(element, byName, visit)
			}
		}
	case document.Words:
		for i, word := range v {
			if looksGenerated(textOf(word)) || i > 0 && isFlag(v[i-1]) && strings.HasPrefix(textOf(v[i-1]), "--") && !isFlag(word) {
				visit(word)
			}
		}
	default:
		visit(v)
	}
}

// identifies reports whether a member only says which thing an object is: the
// label of a pair, or the head of a Kubernetes manifest. Annotations there may
// repeat the whole manifest, and are judged by their own names.
func (r *Redactor) identifies(object map[string]any, name string) bool {
	if object["apiVersion"] != nil && object["kind"] != nil {
		return name == "apiVersion" || name == "kind" || name == "metadata" || name == "type"
	}
	_, isPair := object["value"]
	return isPair && (name == "name" || (name == "key" || name == "path") && !looksGenerated(textOf(object[name])))
}
