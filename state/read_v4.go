package state

import (
	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// header is what the objects of one resource have in common.
type header struct {
	address  addr.Instance
	provider string
	hasMode  bool
}

// isWhole reports whether all is read that every resource has. A module is not
// among that: the root's resources have none.
func (h *header) isWhole() bool {
	return h.hasMode && h.address.Type != "" && h.address.Name != "" && h.provider != ""
}

// readHeaderMember reads the members that raw and Shown resources spell alike,
// and skips any other.
func (r *reader) readHeaderMember(h *header, name []byte) {
	switch string(name) {
	case "mode":
		h.address.Mode, h.hasMode = r.readMode(), true
	case "type":
		h.address.Type = r.readName()
	case "name":
		h.address.Name = string(r.Text())
	case "provider", "provider_name":
		h.provider = r.readName()
	default:
		r.Raw()
	}
}

func (r *reader) requireNames(h *header) {
	if h.address.Type == "" || h.address.Name == "" {
		r.Reject("a resource with a type and a name")
	}
}

// readResource reads one element of "resources" in format 4.
func (r *reader) readResource() {
	var h header
	flushed := false
	for name := range r.Members() {
		switch string(name) {
		case "module":
			h.address.Module = r.module(r.Text())
			if flushed {
				r.Reject(`"module" before the "instances" of so large a resource`)
			}
			if r.Err() != nil {
				r.discard() // they would pass for objects of the root module
			}
		case "instances":
			for range r.Elements() {
				r.readInstance(&h)
				// A huge resource must not sit in memory whole.
				if r.batch.isFull() && h.isWhole() {
					r.flushResource(&h)
					flushed = true
				}
			}
		default:
			r.readHeaderMember(&h, name)
		}
	}
	r.requireNames(&h)
	if r.Err() == nil || h.isWhole() {
		r.flushResource(&h)
	}
}

func (r *reader) flushResource(h *header) {
	provider := r.provider(h.provider, h.address.Type)
	if provider.Source == "" {
		r.discard()
	}
	r.flush(func(object *Object) {
		key := object.Address.Key
		object.Address, object.Provider = h.address, provider
		object.Address.Key = key
	})
}

func (r *reader) readInstance(h *header) {
	var d draft
	if r.Peek() == 'n' {
		r.Raw()
		r.Reject("an instance")
	}
	for name := range r.Members() {
		switch string(name) {
		case "index_key":
			d.Address.Key = r.readKey()
		case "status":
			d.Tainted = r.readTainted()
		case "deposed":
			d.Deposed = string(r.Text())
		case "attributes":
			if attributes := r.readAttributes(); attributes != nil {
				d.Attributes = attributes
			}
		case "attributes_flat":
			if flat := r.readFlatmap(); len(flat) > 0 && d.Attributes == nil {
				d.Attributes = flat.expand()
			}
		case "sensitive_attributes":
			d.Sensitive = readShared(r, r.shared.paths, "a list of attribute paths", parseSensitivePaths)
		case "dependencies":
			d.Dependencies = r.readDependencies()
		case "depends_on":
			d.relative = r.readStrings()
		case "create_before_destroy":
			d.CreateBeforeDestroy = r.Bool()
		case "provider":
			// OpenTofu moves it here where the provider block has for_each.
			h.provider = r.readName()
			d.ProviderKey = providerKey(h.provider)
		case "skip_destroy":
			d.SkipDestroy = r.Bool()
		case "schema_version":
			d.SchemaVersion = r.Uint(64)
		case "identity":
			d.Identity = r.readIdentity()
		case "private":
			d.Private = r.readPrivate()
		default:
			r.Raw()
		}
	}
	d.Sensitive = throughWrappers(d.Sensitive, d.Attributes)
	r.add(d)
}

func (r *reader) readPrivate() string {
	if !r.wantsAttributes() {
		r.Raw()
		return ""
	}
	return r.readName()
}

func (r *reader) readIdentity() string {
	if raw := r.Raw(); r.opts.Identity && len(raw) > 0 && raw[0] == '{' {
		return string(rawjson.Unindent(nil, raw))
	}
	return ""
}

func (r *reader) readMode() addr.Mode {
	switch string(r.Text()) {
	case "data":
		return addr.Data
	case "managed":
	default:
		r.Reject(`the mode "managed" or "data"`)
	}
	return addr.Managed
}

func (r *reader) readKey() addr.Key {
	switch r.Peek() {
	case '"':
		return addr.StringKey(string(r.Text()))
	case 'n':
		r.Raw()
		return addr.Key{}
	}
	return addr.IntKey(int(r.Uint(31)))
}

func (r *reader) readTainted() bool {
	status := r.Text()
	if len(status) > 0 && string(status) != "tainted" {
		r.Reject(`the status "tainted", or none`)
	}
	return len(status) > 0
}

func (r *reader) readStrings() []string {
	var list []string
	for range r.Elements() {
		list = append(list, string(r.Text()))
	}
	return list
}
