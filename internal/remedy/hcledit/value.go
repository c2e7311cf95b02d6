package hcledit

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/tf/value"
)

const (
	// step is one level of indentation.
	step = "  "
	// longestInline is the length up to which a collection is written on one line.
	longestInline = 60
)

// Value writes a JSON value in the file's syntax.
func (f File) Value(v any) string {
	if !f.JSON {
		return Value(v)
	}
	if !f.Plain {
		v = value.MapLeaves(v, func(leaf any, _ bool) any {
			if text, isString := leaf.(string); isString {
				return EscapeTemplate(text)
			}
			return leaf
		})
	}
	return IndentedJSON(v, longestInline)
}

// IndentedJSON writes a value on several lines, unless one line of a given length holds it.
func IndentedJSON(v any, longest int) string {
	var spread bytes.Buffer
	text := value.Encode(v)
	if len(text) <= longest || json.Indent(&spread, []byte(text), "", step) != nil {
		return text
	}
	return spread.String()
}

// Value writes a JSON value in HCL.
func Value(v any) string {
	var items []string
	switch v := v.(type) {
	case string:
		return Quote(v)
	case []any:
		for _, element := range v {
			items = append(items, Value(element))
		}
		if line := strings.Join(items, ", "); fitsLine(line) || len(items) == 1 {
			return "[" + line + "]"
		}
		return "[\n" + asLines(strings.Join(items, ",\n")+",", step) + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, keyText(key)+" = "+Value(v[key]))
		}
		if len(items) == 0 {
			return "{}"
		}
		if line := strings.Join(items, ", "); fitsLine(line) {
			return "{ " + line + " }"
		}
		return "{\n" + asLines(strings.Join(items, "\n"), step) + "}"
	default:
		return value.Encode(v)
	}
}

func fitsLine(text string) bool { return len(text) <= longestInline && !strings.Contains(text, "\n") }

// Block writes a block around the lines of its body.
func Block(name string, body []string) string {
	if len(body) == 0 {
		return name + " {}"
	}
	return string(hclwrite.Format([]byte(name + " {\n" + strings.Join(body, "\n") + "\n}")))
}

// Quote writes a string literal.
func Quote(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }

var templateEscapes = strings.NewReplacer("${", "$${", "%{", "%%{")

// EscapeTemplate keeps a text from being read as a template.
func EscapeTemplate(text string) string { return templateEscapes.Replace(text) }
