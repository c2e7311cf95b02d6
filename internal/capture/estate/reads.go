package estate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
	"github.com/tfstrata/tfstrata/state/addr"
)

// read is a read with its two ends, before they have names.
type read struct {
	evidence.Read
	reader, producer *Member
	// backend and candidates narrow down whose state an unresolved one may be of.
	backend    string
	candidates []*Member
	// byWorkspace is set where it is unresolved for want of the reader's workspace.
	byWorkspace bool
}

// readsOf returns those that a stack makes in a workspace, with any further variable files, in the order of the code.
func (e *estate) readsOf(m *Member, workspace string, files ...config.VarFile) (reads []read) {
	var uses config.Uses
	hasRemotes := m.Code != nil && m.Code.HasRemotes()
	if hasRemotes || m.Code != nil && m.Unit != nil && len(m.Unit.Uses) > 0 {
		inputs := m.Inputs
		inputs.Workspace, inputs.Files = workspace, slices.Concat(inputs.Files, files)
		evaluator := m.Code.Evaluator(inputs)
		uses = evaluator.Uses()
		for _, remote := range evaluator.Remotes() {
			reads = append(reads, e.throughRemote(m, remote, uses)...)
		}
	}
	if m.Unit != nil {
		reads = append(reads, e.throughDependencies(m, uses)...)
	}
	for i := range reads {
		r := &reads[i]
		if r.producer != nil && r.producer.Code != nil && r.Output != "" {
			r.Declared = r.producer.Code.Root.Outputs[r.Output] != nil
			// A file that could not be generated may declare it.
			r.Undeclared = !r.Declared && (r.producer.Unit == nil || !r.producer.incomplete)
		}
	}
	slices.SortStableFunc(reads, func(a, b read) int {
		return cmp.Or(a.Pos.Compare(b.Pos), strings.Compare(a.Source, b.Source), strings.Compare(a.Output, b.Output))
	})
	return reads
}

func (e *estate) throughRemote(m *Member, remote config.Remote, uses config.Uses) (reads []read) {
	common := e.resolve(m, remote)
	at := func(pos config.Pos) config.Pos {
		if m.layout == nil {
			return pos
		}
		return m.layout.InRepository(pos, m.Code)
	}
	for use, users := range uses.Outputs {
		if use.Source != remote.Address.Resource() || use.Key.Kind() != addr.NoKey && use.Key != remote.Address.Key && !config.HasUnknownKey(remote.Address) {
			continue
		}
		r := common
		r.Output, r.All, r.Pos, r.Users = use.Output, use.Output == "", at(use.Pos), users
		r.Optional, r.Merged = use.Optional || slices.Contains(remote.Defaults, use.Output), use.Merged
		reads = append(reads, r)
	}
	if reads == nil {
		common.Pos = at(remote.Pos)
		return []read{common}
	}
	return merged(reads)
}

// merged joins the reads of one output on one line. It is optional, or from a merge, only if each is.
func merged(reads []read) (joined []read) {
	for _, r := range reads {
		at := slices.IndexFunc(joined, func(other read) bool { return other.Pos == r.Pos && other.Output == r.Output && other.Input == r.Input })
		if at < 0 {
			joined = append(joined, r)
			continue
		}
		joined[at].Optional = joined[at].Optional && r.Optional
		joined[at].Merged = joined[at].Merged && r.Merged
		joined[at].Users = slices.Compact(slices.Sorted(slices.Values(slices.Concat(joined[at].Users, r.Users))))
	}
	return joined
}

// resolve finds the stack whose state a data source reads. It never says what the settings are, as they may be secrets.
func (e *estate) resolve(m *Member, remote config.Remote) read {
	r := read{reader: m, Read: evidence.Read{Via: remote.Address.Type, Source: config.SpellUnknownKeys(remote.Address.String())}}
	from := m.Dir
	if m.Unit != nil {
		from = m.Unit.WorkingCopy("")
	}
	wanted := placeOf(remote.Store, from)
	state, best := wanted.stateOf(remote.Workspace), 0
	for _, candidate := range e.candidates(wanted, state) {
		workspace, fit := candidate.place.holds(wanted, state)
		if fit > best {
			best, r.candidates, r.Workspace = fit, nil, strings.TrimSuffix(workspace, config.UnknownText)
		}
		if fit == best && fit > 0 {
			r.candidates = append(r.candidates, candidate)
		}
	}
	switch {
	case len(r.candidates) == 1:
		r.producer = r.candidates[0]
	case len(r.candidates) > 1:
		r.Unresolved, r.Workspace = "several stacks may keep the state that it names", ""
	case wanted.isVague() || isUnknown(state):
		r.Unresolved, r.backend = "the state that it names cannot be evaluated; if variables decide it, give the stack its var_files in .tfstrata.hcl", wanted.backend
	default:
		r.Unresolved, r.backend, r.Outside = "no stack here is known to keep the state that it names", wanted.backend, true
	}
	return r
}

// candidates returns the stacks that may keep a state. A local one as a rule lies in its own stack, wherever that is.
func (e *estate) candidates(wanted place, state string) []*Member {
	if wanted.backend == "local" && !isUnknown(wanted.name) {
		for _, dir := range []string{filepath.Dir(state), filepath.Dir(filepath.Dir(filepath.Dir(state)))} {
			if _, fit := e.member(dir).place.holds(wanted, state); fit > 0 {
				return []*Member{e.member(dir)}
			}
		}
	}
	return e.all()
}

func (e *estate) throughDependencies(m *Member, uses config.Uses) (reads []read) {
	for _, d := range m.Unit.Dependencies {
		if d.Disabled {
			continue
		}
		common := read{reader: m, Read: evidence.Read{Via: evidence.ViaDependency, Source: "dependency." + d.Name, Pos: d.Pos}}
		if d.Name == "" {
			common.Via, common.Source = evidence.ViaDependencies, evidence.ViaDependencies
		}
		switch {
		case d.Dir == "":
			common.Unresolved = "only Terragrunt can tell its path"
		case !e.reader.IsUnit(RealPath(d.Dir)):
			common.Unresolved = "its path leads to no unit"
		default:
			common.producer = e.member(RealPath(d.Dir))
		}
		var own []read
		for _, use := range m.Unit.Uses {
			if d.Name == "" || use.Dependency != d.Name && use.Dependency != "" {
				continue
			}
			for _, use := range m.byName(use) {
				r := common
				r.Output, r.All, r.Pos, r.Optional, r.Merged = use.Output, use.Output == "", use.Pos, use.Optional, use.Spread
				r.Input, r.Users = use.Input, uses.Variables[use.Input]
				own = append(own, r)
			}
		}
		if own == nil {
			own = []read{common}
		}
		reads = append(reads, merged(own)...)
	}
	return reads
}

// byName turns a use of all outputs as inputs into one for each variable that may get its value so.
func (m *Member) byName(use unit.Use) (uses []unit.Use) {
	if !use.Spread || m.Code == nil {
		return []unit.Use{use}
	}
	for _, name := range m.Code.Root.Variables() {
		input, isSet := m.Unit.Inputs[name]
		if isSet && input.Pos.File == use.Pos.File && input.Pos.Line >= use.Pos.Line { // it wins
			continue
		}
		use.Output, use.Input, use.Optional = name, name, isSet || !m.Code.Root.Requires(name)
		uses = append(uses, use)
	}
	return uses
}

// mayBeOf reports whether an unresolved read could be of a stack.
func (r read) mayBeOf(m *Member) bool {
	switch {
	case r.producer != nil || r.reader.Dir == m.Dir:
		return false
	case r.candidates != nil:
		return slices.Contains(r.candidates, m)
	case r.backend == "":
		return m.Unit != nil
	}
	sameBackend := r.backend == m.place.backend || isUnknown(r.backend) || m.place.backend == "" || isUnknown(m.place.backend)
	return sameBackend && (!r.Outside || m.place.isVague())
}
