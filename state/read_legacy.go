package state

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/state/addr"
)

// readLegacyModule reads one element of "modules" in formats 1 to 3.
func (r *reader) readLegacyModule() {
	var path []string
	var outputs map[string]Output
	for name := range r.Members() {
		switch string(name) {
		case "path":
			path = r.readStrings()
		case "outputs":
			outputs = r.readOutputs()
		case "resources":
			for key := range r.Members() {
				r.readLegacyResource(string(key))
			}
		default:
			r.Skip()
		}
	}
	if len(path) == 0 || path[0] != "root" {
		r.Reject(`a module with a path that starts at "root"`)
		return
	}
	if len(path) == 1 {
		r.state.Outputs = outputs
	}
	var module addr.ModuleInstance
	for _, name := range path[1:] {
		module = module.Child(addr.Call{Name: name})
	}
	r.flushInto(module)
}

var legacyKey = regexp.MustCompile(`^(data\.)?([^.]+)\.([^.]+)(?:\.(\d{1,9}))?$`)

// parseLegacyKey reads a key such as aws_subnet.private.0.
func parseLegacyKey(key string) (address addr.Instance, ok bool) {
	parts := legacyKey.FindStringSubmatch(key)
	if parts == nil {
		return address, false
	}
	address.Type, address.Name = parts[2], parts[3]
	if parts[1] != "" {
		address.Mode = addr.Data
	}
	if index, err := strconv.Atoi(parts[4]); err == nil {
		address.Key = addr.IntKey(index)
	}
	return address, true
}

func (r *reader) readLegacyResource(key string) {
	address, ok := parseLegacyKey(key)
	if !ok {
		r.Reject("a resource key such as type.name or type.name.0")
	}
	var provider string
	var relative []string
	var primary, tainted, deposed []draft
	for name := range r.Members() {
		switch string(name) {
		case "provider":
			provider = r.readName()
		case "depends_on":
			relative = r.readStrings()
		case "primary":
			primary = r.appendLegacyInstance(nil)
		case "tainted":
			tainted = r.readLegacyInstances()
		case "deposed":
			deposed = r.readLegacyInstances()
		default:
			r.Skip()
		}
	}
	for _, d := range arrangeLegacy(primary, tainted, deposed) {
		d.Address, d.Provider, d.relative = address, r.provider(provider, address.Type), relative
		r.add(d)
	}
}

// arrangeLegacy lists the objects of one instance. The oldest states keep
// tainted objects in a list beside the primary one. Only one object can be
// current, so the others count as deposed: the next apply destroys them too.
// Deposed objects have no keys in these formats, and are numbered.
func arrangeLegacy(primary, tainted, deposed []draft) []draft {
	for i := range tainted {
		tainted[i].Tainted = true
	}
	current := min(len(primary)+len(tainted), 1)
	all := slices.Concat(primary, tainted, deposed)
	for i := range all[current:] {
		all[current+i].Deposed = fmt.Sprintf("%08x", i+1)
	}
	return all
}

var legacyNames = regexp.MustCompile(`^[\w-]+$`)

// parseRelative reads a dependency that starts from a module, and leaves off the
// index or splat that may end it. Before Terraform 0.12 a name could start with
// a digit, which no parser of addresses accepts.
func parseRelative(module addr.Module, text string) (addr.Resource, bool) {
	text = strings.TrimSuffix(text, ".*")
	address, ok := parseLegacyKey(text)
	if !ok || !legacyNames.MatchString(address.Type+address.Name) {
		var err error
		if address, err = addr.ParseInstance(text); err != nil {
			return addr.Resource{}, false
		}
	}
	resource := address.Resource()
	for _, name := range resource.Module.Calls() {
		module = module.Child(name)
	}
	resource.Module = module
	return resource, true
}

func (r *reader) readLegacyInstances() (list []draft) {
	for range r.Elements() {
		list = r.appendLegacyInstance(list)
	}
	return list
}

// appendLegacyInstance reads an object, and appends it unless it is null.
func (r *reader) appendLegacyInstance(list []draft) []draft {
	if r.Peek() == 'n' {
		r.Skip()
		return list
	}
	var d draft
	var id string
	flat := flatmap{}
	for name := range r.Members() {
		switch string(name) {
		case "id":
			id = string(r.Text())
		case "attributes":
			flat = r.readFlatmap()
		case "tainted":
			d.Tainted = r.Bool()
		default:
			r.Skip()
		}
	}
	if r.wantsAttributes() {
		if _, ok := flat["id"]; !ok && id != "" {
			flat["id"] = id
		}
		d.Attributes = flat.expand()
	}
	return append(list, d)
}
