package funcs

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// A result is measured once it is built. That is too late for these functions, which can
// make far more than they are given. So each has a forecast, which may be too high.
var forecasts = map[string]forecast{
	"concat":     allElements,
	"csvdecode":  separated(",\n"),
	"distinct":   compared,
	"format":     formatted,
	"formatlist": formatted,
	"indent":     indented,
	"join":       joined,
	"jsondecode": decoded,
	"merge":      allElements,
	"regexall":   matches,
	"replace":    replaced,
	"setproduct": product,
	"setunion":   allElements,
	"split":      pieces,
}

const (
	mostTuples, mostCompared = 200_000, 20_000

	errTuples   limit.Error = "asks setproduct for more than the limit of 200,000 combinations"
	errCompared limit.Error = "gives distinct more than the limit of 20,000 elements"
)

// forecast takes arguments with no marks at the top. They may be unknown or null.
type forecast func(args []cty.Value) (limit.Size, error)

// bounded leaves all else to f: it only converts the arguments as f would have them.
func bounded(f function.Function, forecast forecast) function.Function {
	open := func(p function.Parameter) function.Parameter {
		return function.Parameter{Name: p.Name, Type: p.Type, AllowNull: true, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true}
	}
	params, rest := f.Params(), f.VarParam()
	for i := range params {
		params[i] = open(params[i])
	}
	if rest != nil {
		rest = new(open(*rest))
	}
	return variadic(func(args []cty.Value) (cty.Value, error) {
		plain := make([]cty.Value, len(args))
		for i, arg := range args {
			plain[i], _ = arg.Unmark()
		}
		size, err := forecast(plain)
		if err = cmp.Or(err, size.Check()); err != nil {
			return cty.NilVal, err
		}
		return f.Call(args)
	}, rest, params...)
}

func textOf(v cty.Value) string {
	v, _ = v.Unmark()
	if v.Type() != cty.String || !v.IsKnown() || v.IsNull() {
		return ""
	}
	return v.AsString()
}

func lengthOf(v cty.Value) int {
	if !v.IsKnown() || v.IsNull() || !v.CanIterateElements() {
		return 0
	}
	return v.LengthInt()
}

// times does not overflow.
func times(a, b int) int { return min(a, limit.TextSize+1) * min(b, limit.TextSize+1) }

func allElements(args []cty.Value) (size limit.Size, _ error) {
	for _, arg := range args {
		size.Elements += lengthOf(arg)
	}
	return size, nil
}

func product(args []cty.Value) (limit.Size, error) {
	tuples := 1
	for _, arg := range args {
		tuples = times(tuples, lengthOf(arg))
	}
	if tuples > mostTuples {
		return limit.Size{}, errTuples
	}
	return limit.Size{Elements: times(tuples, 1+len(args))}, nil
}

// compared minds the time alone. Numbers that begin with the same ten digits share a hash, and so are compared in pairs.
func compared(args []cty.Value) (limit.Size, error) {
	if lengthOf(args[0]) > mostCompared {
		return limit.Size{}, errCompared
	}
	return limit.Size{}, nil
}

func separated(separators string) forecast {
	return func(args []cty.Value) (size limit.Size, _ error) {
		for _, separator := range separators {
			size.Elements += strings.Count(textOf(args[0]), string(separator))
		}
		return size, nil
	}
}

func pieces(args []cty.Value) (limit.Size, error) {
	return limit.Size{Elements: strings.Count(textOf(args[1]), textOf(args[0]))}, nil
}

// decoded minds the depth, as cty's decoder reads the text again at each level.
func decoded(args []cty.Value) (limit.Size, error) {
	if limit.JSONTooDeep([]byte(textOf(args[0]))) {
		return limit.Size{}, limit.ErrDepth
	}
	return separated(",[{")(args)
}

func matches(args []cty.Value) (limit.Size, error) {
	pattern, text := textOf(args[0]), textOf(args[1])
	groups := 1 + strings.Count(pattern, "(")
	if times(len(text), groups) < limit.Elements {
		return limit.Size{}, nil
	}
	return limit.Size{Elements: times(countMatches(pattern, text), groups)}, nil
}

func countMatches(pattern, text string) int {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return 0 // the function says so
	}
	return len(compiled.FindAllStringIndex(text, limit.Elements+1))
}

func replaced(args []cty.Value) (limit.Size, error) {
	text, old, replacement := textOf(args[0]), textOf(args[1]), textOf(args[2])
	pattern, isPattern := patternIn(old)
	if !isPattern {
		return limit.Size{Text: times(strings.Count(text, old), len(replacement))}, nil
	}
	groups := times(len(text), strings.Count(replacement, "$"))
	if most := times(len(text)+1, len(replacement)); most < limit.TextSize {
		return limit.Size{}, nil
	}
	return limit.Size{Text: groups + times(countMatches(pattern, text), len(replacement))}, nil
}

func indented(args []cty.Value) (limit.Size, error) {
	if !args[0].IsKnown() || args[0].IsNull() {
		return limit.Size{}, nil
	}
	spaces, _ := args[0].AsBigFloat().Int64()
	return limit.Size{Text: times(int(min(max(spaces, 0), limit.TextSize+1)), 1+strings.Count(textOf(args[1]), "\n"))}, nil
}

func joined(args []cty.Value) (size limit.Size, _ error) {
	for _, list := range args[1:] {
		own, err := limit.Measure(list)
		size.Text += own.Text + times(lengthOf(list), len(textOf(args[0])))
		if err = cmp.Or(err, size.Check()); err != nil {
			return size, err
		}
	}
	return size, nil
}

// verb matches one of format, with its width and precision, the argument that it names, and its letter.
var verb = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d*))?(?:\[(\d+)\])?(.)`)

// formatted serves formatlist too, which repeats all but its lists for each element.
func formatted(args []cty.Value) (size limit.Size, _ error) {
	format, values, rows := textOf(args[0]), args[1:], 1
	each, next := len(format), 0
	for _, found := range verb.FindAllStringSubmatch(format, limit.Elements) {
		for _, digits := range found[1:3] {
			width, _ := strconv.Atoi(digits) // the largest int if it is out of range, and 0 for none
			each += min(width, limit.TextSize+1)
		}
		if index, err := strconv.Atoi(found[3]); err == nil {
			next = index - 1
		}
		if found[4] == "%" || next < 0 || next >= len(values) {
			continue
		}
		value := values[next]
		next++
		own, err := limit.Measure(asPrinted(value, found[4]))
		if isSequence(value.Type()) {
			rows, size.Text = max(rows, lengthOf(value)), size.Text+own.Text+own.Elements
		} else {
			each += own.Text + own.Elements
		}
		if err = cmp.Or(err, limit.Size{Text: size.Text + each}.Check()); err != nil {
			return size, err
		}
	}
	size.Text += times(rows, each)
	return size, nil
}

// asPrinted reads a string as the number that a verb makes of it.
func asPrinted(value cty.Value, letter string) cty.Value {
	if text := textOf(value); text != "" && !strings.ContainsAny(letter, "sqvt") {
		if number, err := cty.ParseNumberVal(text); err == nil {
			return number
		}
	}
	return value
}
