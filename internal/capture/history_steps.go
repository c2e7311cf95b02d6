package capture

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/tfstrata/tfstrata/internal/capture/snapshots"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/compare"
)

// steps reads the snapshots in order, and holds two at a time.
func (h *historian) steps(ctx context.Context, entries []*evidence.Entry) iter.Seq[evidence.Step] {
	return func(yield func(evidence.Step) bool) {
		var last evidence.Step
		for _, entry := range entries {
			if entry.Version.Content != evidence.Readable {
				if !yield(evidence.Step{Entry: entry}) {
					return
				}
				continue
			}
			step, restore, err := h.advance(ctx, last, entry)
			if err != nil {
				h.fail(entry.Name, err)
				if ctx.Err() != nil {
					return
				}
				last = evidence.Step{} // it may be half filled
				continue
			}
			if !yield(step) {
				return
			}
			restore()
			last = evidence.Step{Entry: entry, Newer: step.Newer}
		}
	}
}

func (h *historian) advance(ctx context.Context, last evidence.Step, entry *evidence.Entry) (step evidence.Step, restore func(), err error) {
	reader := h.cache.NewReader()
	visit := func(object *state.Object) { reader.Visit(object, "") }
	step.Entry = entry
	if step.Newer, err = readSource(ctx, entry.Source, state.ReadOptions{Visit: visit}); err != nil {
		return step, nil, err
	}
	reader.Apply(step.Newer)
	if last.Entry == nil || last.Lineage != entry.Lineage && h.Backend == nil {
		return step, func() {}, nil
	}
	step.Older = last.Newer
	wanted := snapshots.Differing(step.Older, step.Newer)
	restore, errs := fetch(ctx, wanted, [2]*state.State{step.Older, step.Newer}, [2]evidence.Source{last.Source, entry.Source})
	return step, restore, cmp.Or(errs[:]...)
}

func (h *historian) between(ctx context.Context) func(older, newer *evidence.Entry) (evidence.Step, bool) {
	return func(older, newer *evidence.Entry) (evidence.Step, bool) {
		step, _, err := h.advance(ctx, evidence.Step{}, older)
		if err == nil && newer != older {
			step, _, err = h.advance(ctx, step, newer)
		}
		if err != nil {
			h.fail(newer.Name, err)
		}
		return step, err == nil
	}
}

// ordered sorts by serial within lineages, which stay in the order in which
// they were met.
func (h *historian) ordered() []*evidence.Entry {
	first := map[string]int{}
	for i, entry := range slices.Backward(h.Entries) {
		first[entry.Lineage] = i
	}
	return slices.SortedStableFunc(slices.Values(h.Entries), func(a, b *evidence.Entry) int {
		return cmp.Or(cmp.Compare(first[a.Lineage], first[b.Lineage]), cmp.Compare(a.Serial, b.Serial))
	})
}

// withoutCopies takes digests, which are slow, only of the entries that share a serial.
func (h *historian) withoutCopies(ctx context.Context, entries []*evidence.Entry) (distinct []*evidence.Entry) {
	sharesSerial := func(i, j int) bool {
		return j >= 0 && j < len(entries) && entries[i].Lineage == entries[j].Lineage && entries[i].Serial == entries[j].Serial
	}
	originals := map[compare.Summary]*evidence.Entry{}
	for i, entry := range entries {
		if sharesSerial(i, i-1) || sharesSerial(i, i+1) {
			// A failure recurs, and is reported, when its step is read.
			if s, err := readSource(ctx, entry.Source, state.ReadOptions{Digest: true}); err == nil {
				entry.Digest = s.Digest
			}
		}
		if original := originals[entry.Summary]; original != nil && entry.Digest != "" {
			original.Copies = append(original.Copies, entry.Name)
		} else {
			originals[entry.Summary], distinct = entry, append(distinct, entry)
		}
	}
	return distinct
}
