package addr

import (
	"cmp"
	"slices"
	"strings"
)

// Module is a module in the code, such as module.net.module.subnets. The zero
// Module is the root.
type Module struct{ text string }

// IsRoot reports whether m is the root module.
func (m Module) IsRoot() bool { return m.text == "" }

// String returns the address, which is "" for the root.
func (m Module) String() string { return m.text }

// Child returns the module that m calls under the given name.
func (m Module) Child(name string) Module { return Module{join(m.text, "module."+name)} }

// Descendant returns the module that a chain of calls leads to from m.
func (m Module) Descendant(names ...string) Module {
	if len(names) == 0 {
		return m
	}
	return m.Child(strings.Join(names, "."+callPrefix))
}

// Calls returns the names of the module blocks that lead from the root to m.
func (m Module) Calls() []string {
	if m.IsRoot() {
		return nil
	}
	parts := strings.Split(m.text, ".")
	names := make([]string, 0, len(parts)/2)
	for i := 1; i < len(parts); i += 2 {
		names = append(names, parts[i])
	}
	return names
}

// Contains reports whether other is m or lies below it.
func (m Module) Contains(other Module) bool {
	rest, ok := strings.CutPrefix(other.text, m.text)
	return ok && (m.IsRoot() || rest == "" || rest[0] == '.')
}

// Call is one step of a [ModuleInstance]: a module block and one of its keys.
type Call struct {
	Name string
	Key  Key
}

// ModuleInstance is one expansion of a module, such as
// module.net["eu"].module.subnets[0]. The zero ModuleInstance is the root.
type ModuleInstance struct {
	text   string
	module Module
}

// IsRoot reports whether m is the root module.
func (m ModuleInstance) IsRoot() bool { return m.text == "" }

// String returns the address, which is "" for the root.
func (m ModuleInstance) String() string { return m.text }

// Module returns the module in the code that m is an instance of.
func (m ModuleInstance) Module() Module { return m.module }

// Child returns the instance that the given calls lead to from m.
func (m ModuleInstance) Child(calls ...Call) ModuleInstance {
	if len(calls) == 0 {
		return m
	}
	child := ModuleInstance{text: withCalls(m.text, calls, true)}
	child.module.text = child.text
	if strings.Contains(child.text, "[") {
		child.module.text = withCalls(m.module.text, calls, false)
	}
	return child
}

const callPrefix = "module."

func withCalls(address string, calls []Call, keys bool) string {
	size := len(address)
	for _, call := range calls {
		size += len("."+callPrefix) + len(call.Name)
	}
	var b strings.Builder
	b.Grow(size)
	b.WriteString(address)
	for _, call := range calls {
		if b.Len() > 0 {
			b.WriteByte('.')
		}
		b.WriteString(callPrefix)
		b.WriteString(call.Name)
		if keys {
			b.WriteString(call.Key.String())
		}
	}
	return b.String()
}

// Ancestry returns the module instances on the way from the root to m, one for
// each of its [ModuleInstance.Calls]. The last is m, and the root is not among them.
func (m ModuleInstance) Ancestry() []ModuleInstance {
	calls := m.Calls()
	ancestry := make([]ModuleInstance, len(calls))
	// Each is a part of one text. That is spelled anew, so that the lengths of its steps are known.
	m = ModuleInstance{}.Child(calls...)
	keyed, plain := -len("."), -len(".")
	for i, call := range calls {
		step := len("."+callPrefix) + len(call.Name)
		keyed, plain = keyed+step+len(call.Key.String()), plain+step
		ancestry[i] = ModuleInstance{m.text[:keyed], Module{m.module.text[:plain]}}
	}
	return ancestry
}

// Calls returns the steps that lead from the root to m.
func (m ModuleInstance) Calls() []Call {
	if m.IsRoot() {
		return nil
	}
	if m.text == m.module.text { // it has no keys
		calls := make([]Call, 0, strings.Count(m.text, ".")/2+1)
		for rest := m.text; rest != ""; {
			var name string
			name, rest, _ = strings.Cut(strings.TrimPrefix(rest, callPrefix), ".")
			calls = append(calls, Call{Name: name})
		}
		return calls
	}
	// The text was printed by Child, so it parses.
	path, _ := ParsePath(m.text)
	calls, _ := takeCalls(path)
	return calls
}

// Compare orders parents before their children, and numeric keys by value.
func (m ModuleInstance) Compare(other ModuleInstance) int {
	switch {
	case m == other:
		return 0
	case isPlainAddress(m.text) && isPlainAddress(other.text):
		return comparePlain(m.text, other.text)
	default:
		return compareCalls(m.Calls(), other.Calls())
	}
}

func compareCalls(a, b []Call) int {
	return slices.CompareFunc(a, b, func(a, b Call) int { return cmp.Or(strings.Compare(a.Name, b.Name), a.Key.Compare(b.Key)) })
}

// isPlainAddress reports whether every key in an address stands for itself.
func isPlainAddress(text string) bool {
	return strings.IndexByte(text, '\\') < 0 && strings.IndexByte(text, '{') < 0
}

// comparePlain gives the order of compareCalls from the first byte in which two
// addresses differ. Parsing them would be most of the time that a sort takes.
func comparePlain(a, b string) int {
	at := 0
	for at < len(a) && at < len(b) && a[at] == b[at] {
		at++
	}
	if at == len(a) || at == len(b) {
		return cmp.Compare(len(a), len(b))
	}
	// What ends a name or a key sorts before what continues it.
	ends := ".["
	switch {
	case strings.Count(a[:at], `"`)%2 == 1:
		ends = `"`
	case strings.HasSuffix(strings.TrimRight(a[:at], "0123456789"), "["):
		if a[at] == '"' || b[at] == '"' {
			return cmp.Compare(b[at], a[at]) // numbers before names
		}
		return cmp.Or(cmp.Compare(strings.IndexByte(a[at:], ']'), strings.IndexByte(b[at:], ']')), cmp.Compare(a[at], b[at]))
	}
	rank := func(c byte) int {
		if i := strings.IndexByte(ends, c); i >= 0 {
			return i - len(ends)
		}
		return int(c)
	}
	return cmp.Compare(rank(a[at]), rank(b[at]))
}

func join(prefix, rest string) string {
	if prefix == "" {
		return rest
	}
	return prefix + "." + rest
}
