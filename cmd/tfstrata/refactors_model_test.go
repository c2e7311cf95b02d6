package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// node is one block of a random stack. Its id stays through every refactor.
type node struct {
	id   int
	kind nodeKind
	// module is the path of calls, as in "w/a". Each call has a folder of that name.
	module, label string
	// items are what it repeats over, if it does.
	items   []string
	forEach bool
	// parent is what it refers to, or nil. respelled sets an argument that reads back as another value.
	parent    *node
	respelled bool
}

type nodeKind int

const (
	namedObject nodeKind = iota
	// A setting has no name, and values of its own.
	setting
	// All passwords are alike, and each has a named user.
	password
	// All memberships are alike but for their object.
	membership
)

func (n *node) typeName() string {
	return [...]string{"fixture_object", "terraform_data", "terraform_data", "fixture_member"}[n.kind]
}

// addresses returns those of its instances, in the order of its items.
func (n *node) addresses() (list []string) {
	address := n.typeName() + "." + n.label
	if n.module != "" {
		address = "module." + strings.ReplaceAll(n.module, "/", ".module.") + "." + address
	}
	for i, item := range n.items {
		if n.forEach {
			list = append(list, fmt.Sprintf("%s[%q]", address, item))
		} else {
			list = append(list, fmt.Sprintf("%s[%d]", address, i))
		}
	}
	if list == nil {
		return []string{address}
	}
	return list
}

// model is a stack.
type model struct {
	*rand.Rand
	nodes []*node
	last  int
}

func (m *model) add(kind nodeKind, module string, parent *node) *node {
	m.last++
	n := &node{id: m.last, kind: kind, module: module, label: fmt.Sprint("n", m.last), parent: parent, respelled: kind == namedObject && m.IntN(3) == 0}
	if parent != nil && parent.items != nil && (kind != setting || m.IntN(2) == 0) {
		n.items = parent.items
	} else if kind != membership && m.IntN(3) == 0 {
		n.items = []string{fmt.Sprint("p", n.id), fmt.Sprint("q", n.id), fmt.Sprint("r", n.id)}[:2+m.IntN(2)]
	}
	m.nodes = append(m.nodes, n)
	return n
}

// grow adds a block, or a password with its user, to one of the modules.
func (m *model) grow(modules []string) {
	module := modules[m.IntN(len(modules))]
	var parent *node
	if len(m.nodes) > 0 && m.IntN(4) > 0 {
		parent = m.nodes[m.IntN(len(m.nodes))]
	}
	hasMember := slices.ContainsFunc(m.nodes, func(n *node) bool { return n.kind == membership && n.parent == parent })
	switch kind := nodeKind(m.IntN(4)); {
	case kind == password:
		m.add(namedObject, module, m.add(password, module, nil))
	case parent != nil && (parent.kind == password || parent.kind == membership):
		m.add(setting, module, nil)
	case kind == membership && (parent == nil || parent.kind != namedObject || hasMember):
		m.add(namedObject, module, parent)
	default:
		m.add(kind, module, parent)
	}
}

// prune deletes a block that nothing refers to, and the password that only it used.
func (m *model) prune() {
	leaves := slices.DeleteFunc(slices.Clone(m.nodes), func(n *node) bool {
		return slices.ContainsFunc(m.nodes, func(other *node) bool { return other.parent == n })
	})
	gone := leaves[m.IntN(len(leaves))]
	m.nodes = slices.DeleteFunc(m.nodes, func(n *node) bool { return n == gone || n == gone.parent && n.kind == password })
}

func (m *model) modules() (list []string) {
	for _, n := range m.nodes {
		list = append(list, n.module)
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// refactor makes one change that leaves every object as it is, and names it.
func (m *model) refactor(step int) string {
	modules := m.modules()
	chosen, fresh := modules[m.IntN(len(modules))], fmt.Sprint("m", step)
	refactors := []struct {
		name string
		edit func(n *node)
	}{
		{"rename", func(n *node) {
			if m.IntN(2) == 0 {
				n.label = fmt.Sprint("r", step, "_", m.IntN(1000), "_", n.id)
			}
		}},
		{"wrap", func(n *node) { n.module = path.Join(fresh, n.module) }},
		{"unwrap", func(n *node) {
			if n.module == chosen {
				n.module = strings.TrimSuffix(path.Dir(chosen), ".")
			}
		}},
		{"split", func(n *node) {
			if n.module == chosen && m.IntN(2) == 0 {
				n.module = fresh
			}
		}},
		{"rename a module", func(n *node) {
			if rest, inside := strings.CutPrefix(n.module, chosen); inside && chosen != "" {
				n.module = path.Join(path.Dir(chosen), fresh) + rest
			}
		}},
		{"count to for_each", func(n *node) { n.forEach = n.forEach || m.IntN(3) > 0 }},
	}
	r := refactors[m.IntN(len(refactors))]
	for _, n := range m.nodes {
		r.edit(n)
	}
	return r.name
}

// files returns the code. A value passes between modules through an output or a variable of each.
func (m *model) files() map[string]string {
	w := &modelWriter{bodies: map[string][]string{}, inputs: map[string][]string{}}
	for _, n := range m.nodes {
		w.block(n)
		for module := n.module; module != ""; module = above(module) {
			w.inputs[module] = append(w.inputs[module], "")
		}
	}
	for _, module := range slices.Sorted(maps.Keys(w.inputs)) {
		w.declare(above(module), fmt.Sprintf("module %q {\n  source = \"./%[1]s\"\n%s}", path.Base(module), strings.Join(w.inputs[module], "")))
	}
	files := map[string]string{}
	for module, body := range w.bodies {
		files[path.Join(module, "main.tf")] = tftest.Providers + strings.Join(body, "\n") + "\n"
	}
	return files
}

func above(module string) string { return strings.TrimSuffix(path.Dir(module), ".") }

type modelWriter struct{ bodies, inputs map[string][]string }

func (w *modelWriter) declare(module, text string) bool {
	isNew := !slices.Contains(w.bodies[module], text)
	if isNew {
		w.bodies[module] = append(w.bodies[module], text)
	}
	return isNew
}

func (w *modelWriter) block(n *node) {
	item, repeat, list := `"one"`, "", `["`+strings.Join(n.items, `", "`)+`"]`
	if n.items != nil && n.forEach {
		item, repeat = "each.key", "for_each = toset("+list+")"
	} else if n.items != nil {
		item, repeat = list+"[count.index]", fmt.Sprint("count = ", len(n.items))
	}
	parent := "null"
	if p := n.parent; p != nil && p.items == nil {
		parent = w.ids(n.module, p)
	} else if p != nil && slices.Equal(p.items, n.items) {
		parent = w.ids(n.module, p) + "[" + item + "]"
	} else if p != nil {
		parent = fmt.Sprintf("%s[%q]", w.ids(n.module, p), p.items[0])
	}
	own := fmt.Sprintf(`"o%d-${%s}"`, n.id, item)
	arguments := [...]string{
		namedObject: "name = " + own + "\n  tags = { Team = \"core\" }\n  parent_id = " + parent,
		setting:     "input = " + own + "\n  triggers_replace = " + parent,
		password:    "input = 32",
		membership:  "member = \"reader\"\n  object_id = " + parent,
	}[n.kind]
	if n.respelled {
		arguments += "\n  size = -1"
	}
	w.declare(n.module, fmt.Sprintf("resource %q %q {\n  %s\n  %s\n}", n.typeName(), n.label, repeat, arguments))
}

// ids returns an expression in a module for the id of a node, or for a map of them by item.
func (w *modelWriter) ids(module string, n *node) string {
	name, block := fmt.Sprint("id", n.id), n.typeName()+"."+n.label
	switch rest, isBelow := strings.CutPrefix(n.module+"/", strings.TrimPrefix(module+"/", "/")); {
	case module == n.module && n.items == nil:
		return block + ".id"
	case module == n.module && n.forEach:
		return "{ for item, object in " + block + " : item => object.id }"
	case module == n.module:
		return `zipmap(["` + strings.Join(n.items, `", "`) + `"], ` + block + "[*].id)"
	case isBelow:
		call, _, _ := strings.Cut(rest, "/")
		w.declare(path.Join(module, call), fmt.Sprintf("output %q { value = %s }", name, w.ids(path.Join(module, call), n)))
		return "module." + call + "." + name
	}
	if w.declare(module, fmt.Sprintf("variable %q {}", name)) {
		passed := w.ids(above(module), n)
		w.inputs[module] = append(w.inputs[module], "  "+name+" = "+passed+"\n")
	}
	return "var." + name
}
