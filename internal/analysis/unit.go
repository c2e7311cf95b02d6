package analysis

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// mention matches a position in a sentence.
var mention = regexp.MustCompile(`([^\s(),"]+\.(?:tf|tofu)(?:\.json)?):(\d+)`)

// sentences names the fields of a report that may mention one.
var sentences = []string{"Message", "Fix", "Verdict", "Why", "Errors", "NotChecked", "Notes", "Failure"}

// placeInRepository turns the positions in a unit's working copy, which the passes work
// with, into those at which the code is written.
func placeInRepository(out *report.Stack, e *evidence.Stack) {
	p := placer{e}
	p.walk(reflect.ValueOf(out), false)
}

type placer struct{ *evidence.Stack }

func (p placer) walk(v reflect.Value, isSentence bool) {
	switch v.Kind() {
	case reflect.Pointer:
		p.walk(v.Elem(), isSentence)
	case reflect.Slice:
		for i := range v.Len() {
			p.walk(v.Index(i), isSentence)
		}
	case reflect.Struct:
		if at, ok := v.Addr().Interface().(*report.Position); ok {
			*at = report.Position(p.Unit.InRepository(config.Pos(*at), p.Code))
			return
		}
		for field, member := range v.Fields() {
			if member.CanSet() {
				p.walk(member, slices.Contains(sentences, field.Name))
			}
		}
	case reflect.String:
		if isSentence {
			v.SetString(mention.ReplaceAllStringFunc(v.String(), p.spell))
		}
	default:
	}
}

// spell leaves the positions in other stacks as they are. In a downloaded file it keeps the line, which nothing else tells.
func (p placer) spell(text string) string {
	parts := mention.FindStringSubmatch(text)
	line, _ := strconv.Atoi(parts[2]) // it is digits
	pos := config.Pos{File: parts[1], Line: line}
	has := func(code *config.Tree) bool { return code != nil && code.Sources[pos.File] != nil }
	if !has(p.Code) && !has(p.Base) && (p.Code != nil || len(p.Errors) == 0) {
		return text
	}
	placed := p.Unit.InRepository(pos, p.Code)
	if placed == p.Unit.Source {
		return text + " of the source at " + placed.String()
	}
	return placed.String()
}
