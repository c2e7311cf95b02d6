package state

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/input"
	"github.com/tfstrata/tfstrata/state/addr"
)

// ReadOptions says how much of a state to keep. The zero value keeps no
// attributes, which are nearly all of a file.
type ReadOptions struct {
	// Attributes reports whether to keep an instance's attributes.
	Attributes func(addr.Instance) bool
	// Visit is called with each object as it is read, attributes included,
	// whether or not they are kept. They are valid only during the call.
	Visit func(*Object)
	// Digest asks for [State.Digest], which makes reading several times slower.
	Digest bool
	// Identity keeps that of each object.
	Identity bool
}

// Read reads raw state of format 1 to 4, or the output of `show -json`, as a
// stream. It may be compressed with gzip, and in UTF-8 or UTF-16.
//
// For a damaged file the error is a [*DamagedError], and the State is
// Partial, as it is where r fails. With [ErrEncrypted] the State holds the
// serial and lineage. With this package's other errors it is nil. No error
// quotes a value.
func Read(r io.Reader, opts ReadOptions) (*State, error) {
	kind, text, err := input.Sniff(r)
	switch {
	case err != nil:
		return &State{Partial: true}, asDamage(err)
	case kind == input.Empty:
		return nil, ErrNoState
	case kind != input.State && kind != input.ShownState:
		return nil, notState(kind)
	}
	return newReader(text, opts).read()
}

// reader holds what one call of Read has gathered.
type reader struct {
	*input.Decoder
	opts   ReadOptions
	state  State
	shared interned
	batch  batch
	digest digest
	store  store
	// has says which of the telling top-level members the file has.
	has struct{ resources, modules, values, backend, ciphertext bool }
}

func newReader(text io.Reader, opts ReadOptions) *reader {
	return &reader{Decoder: input.NewDecoder(text), opts: opts, shared: newInterned()}
}

func (r *reader) read() (*State, error) {
	for name := range r.Members() {
		r.readMember(string(name))
	}
	r.End()
	r.shared = interned{} // free for the collector before the objects are copied
	s := r.state
	s.Objects = r.store.objects()
	if err := r.Err(); errors.Is(err, ErrNewerFormat) {
		return nil, err
	} else if err != nil {
		s.Partial = true
		return &s, asDamage(err)
	}
	if r.has.ciphertext {
		return &s, ErrEncrypted
	}
	if err := r.refusal(&s); err != nil {
		return nil, err
	}
	if r.opts.Digest {
		s.Digest = r.digest.sum(&s)
	}
	return &s, nil
}

// readMember reads one top-level member. The formats keep their objects under
// different names, so the version may come last, as it does in sorted JSON.
func (r *reader) readMember(name string) {
	switch name {
	case "version":
		if r.state.Version = int(r.Uint(31)); r.state.Version > 4 {
			r.Stop(newerFormat(strconv.Itoa(r.state.Version)))
		}
	case "format_version":
		r.readShownVersion()
	case "serial":
		r.state.Serial = r.Uint(64)
	case "lineage":
		r.state.Lineage = string(r.Text())
	case "terraform_version":
		r.state.TerraformVersion = string(r.Text())
	case "outputs":
		r.state.Outputs = r.readOutputs()
	case "check_results", "checks":
		r.readChecks()
	case "resources":
		r.has.resources = true
		for range r.Elements() {
			r.readResource()
		}
	case "modules":
		r.has.modules = true
		for range r.Elements() {
			r.readLegacyModule()
		}
	case "values":
		r.has.values = r.Peek() == '{'
		r.readShownValues()
	case "backend", "remote", "state_store":
		r.has.backend = r.has.backend || r.Peek() == '{'
		r.Skip()
	case "encrypted_data":
		r.has.ciphertext = true
		r.Skip()
	default:
		r.Skip()
	}
}

func (r *reader) readShownVersion() {
	r.state.Shown = true
	major, _, _ := strings.Cut(string(r.Text()), ".")
	if n, err := strconv.Atoi(major); err == nil && n > 1 {
		r.Stop(newerFormat(strconv.Itoa(n) + ".x of `show -json`"))
	}
}

// refusal says why a well-formed document is no state, if it is none.
func (r *reader) refusal(s *State) error {
	switch {
	case s.Shown && !r.has.values:
		return ErrNoState
	case s.Shown:
		return nil
	case r.has.backend && len(s.Objects) == 0:
		// Before Terraform 0.9 such a file also cached the state itself.
		return ErrBackendStub
	case s.Version == 0:
		return fmt.Errorf("%w: it has no format version: use an intact copy", ErrNotState)
	case s.Version == 4 && r.has.modules, s.Version < 4 && r.has.resources:
		return fmt.Errorf("%w: its layout is not that of format version %d: use an intact copy", ErrNotState, s.Version)
	}
	return nil
}

// readOutputs reads outputs by name, which every format spells alike but the
// first: it has bare strings.
func (r *reader) readOutputs() map[string]Output {
	outputs := map[string]Output{}
	for text := range r.Members() {
		name := string(text)
		if output := r.readOutput(); r.Err() == nil {
			outputs[name] = output
		}
	}
	return outputs
}

func (r *reader) readOutput() Output {
	if r.Peek() != '{' {
		return Output{Value: bytes.Clone(r.Raw())}
	}
	output := Output{Value: []byte("null")}
	for name := range r.Members() {
		switch string(name) {
		case "value":
			output.Value = bytes.Clone(r.Raw())
		case "sensitive":
			output.Sensitive = r.Bool()
		default:
			r.Skip()
		}
	}
	return output
}
