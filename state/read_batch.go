package state

import (
	"bytes"
	"slices"

	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

const (
	// A batch is full at about this many bytes.
	batchSize = 1 << 20
	// draftSize is roughly what a draft weighs without its attributes.
	draftSize = 256
)

// draft is an object that is read, but whose address may not be complete:
// JSON members come in any order, so its type or module may follow it.
type draft struct {
	Object
	// relative holds legacy dependencies, which start from the object's module.
	relative []string
}

// batch holds drafts until their addresses are known.
type batch struct {
	drafts []draft
	// attributes backs those of the drafts, and serves batch after batch.
	attributes []byte
}

func (b *batch) isFull() bool { return len(b.attributes)+len(b.drafts)*draftSize > batchSize }

func (r *reader) wantsAttributes() bool {
	return r.opts.Attributes != nil || r.opts.Visit != nil || r.opts.Digest
}

// readAttributes checks the attributes, and copies them only if anyone will look.
func (r *reader) readAttributes() []byte {
	raw := r.Raw()
	if len(raw) == 0 || raw[0] == 'n' {
		return nil
	}
	if raw[0] != '{' {
		r.Reject("an object of attributes")
	}
	if !r.wantsAttributes() {
		return nil
	}
	start := len(r.batch.attributes)
	r.batch.attributes = append(r.batch.attributes, raw...)
	return slices.Clip(r.batch.attributes[start:])
}

// add puts a draft in the batch, unless the file broke off inside it.
func (r *reader) add(d draft) {
	if r.Err() == nil {
		r.batch.drafts = append(r.batch.drafts, d)
	}
}

// flush finishes the drafts, after complete has filled in what each lacks.
func (r *reader) flush(complete func(*Object)) {
	for i := range r.batch.drafts {
		d := &r.batch.drafts[i]
		complete(&d.Object)
		r.finish(d)
	}
	r.discard()
}

// flushInto finishes drafts that lack only their module.
func (r *reader) flushInto(module addr.ModuleInstance) {
	r.flush(func(object *Object) { object.Address.Module = module })
}

func (r *reader) discard() {
	r.batch.drafts, r.batch.attributes = r.batch.drafts[:0], r.batch.attributes[:0]
}

func (r *reader) finish(d *draft) {
	if d.Attributes == nil && r.wantsAttributes() {
		d.Attributes = []byte("{}")
	}
	// Terraform drops legacy dependencies when it rewrites a state, so the
	// digest is taken without them.
	if r.opts.Digest {
		r.digest.addObject(d)
	}
	if len(d.relative) > 0 {
		d.Dependencies = r.shared.withRelative(d.Dependencies, d.Address.Module.Module(), d.relative)
	}
	if r.opts.Visit != nil {
		r.opts.Visit(&d.Object)
	}
	if r.opts.Attributes != nil && r.opts.Attributes(d.Address) {
		d.Attributes = bytes.Clone(rawjson.Unindent(d.Attributes[:0], d.Attributes))
	} else {
		d.Attributes = nil
	}
	r.store.add(&d.Object)
}
