package config

import "github.com/zclconf/go-cty/cty"

// RemoteSettings returns the text arguments of a cloud block or a remote backend,
// with those of its workspaces block. It reports false if one that says where
// the workspace is cannot be evaluated.
func (e *Evaluator) RemoteSettings() (settings map[string]string, known bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	backend := e.root.module.backendBlock
	if backend == nil {
		return nil, true
	}
	settings, known = map[string]string{}, true
	read := func(b *block, names ...string) {
		for _, name := range names {
			expr := b.expr(name)
			if expr == nil {
				continue
			}
			value, _ := recovering(func() result { return e.root.eval(expr, nil) }).value.Unmark()
			if !value.IsKnown() {
				known = false
			} else if !value.IsNull() && value.Type() == cty.String {
				settings[name] = value.AsString()
			}
		}
	}
	read(backend, "hostname", "organization", "token")
	for _, workspaces := range backend.children("workspaces") {
		read(workspaces, "name", "prefix")
	}
	return settings, known
}
