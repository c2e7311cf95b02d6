package capture

import (
	"bytes"
	"context"
	"fmt"

	"github.com/tfstrata/tfstrata/internal/capture/snapshots"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/input"
	"github.com/tfstrata/tfstrata/state"
)

// roomForDiffering spares most comparisons a second reading of their states.
const roomForDiffering = 32 << 20

// Pair gathers two targets for a comparison, side by side. Their states hold the
// attributes of the objects that differ, and digests of the others. The secrets
// of an object that both have are known to just one, so merge their redactors.
func Pair(ctx context.Context, requests [2]Request) (stacks [2]*Gatherer) {
	needs := evidence.Needs{State: true, Lock: true}
	for _, request := range requests {
		// Beside a file, only the like of it is needed from a folder.
		switch KindOfFile(request.Target) {
		case input.LockFile:
			needs.State = false
		case input.State, input.ShownState, input.Plan:
			needs.Lock = false
		default:
		}
	}
	for side, request := range requests {
		if isDir(request.Target) {
			requests[1-side].Beside = request.Target
		}
	}
	cache := snapshots.Cache{Room: roomForDiffering}
	readers := [2]*snapshots.Reader{cache.NewReader(), cache.NewReader()}
	both(func(side int) {
		requests[side].Needs = needs
		stacks[side] = scanDigesting(ctx, requests[side], readers[side])
	})
	for side, stack := range stacks {
		if stack.WholeState() != nil {
			readers[side].Apply(stack.State)
		}
	}
	older, newer := stacks[0], stacks[1]
	if older.WholeState() == nil || newer.WholeState() == nil {
		return stacks
	}
	wanted := snapshots.Differing(older.State, newer.State)
	for side, stack := range stacks {
		readers[side].Fill(stack.State, wanted[side])
	}
	_, errs := fetch(ctx, wanted, [2]*state.State{older.State, newer.State}, [2]evidence.Source{older.Reread, newer.Reread})
	for side, err := range errs {
		if err != nil {
			stacks[side].State = nil
			stacks[side].Fail(fmt.Errorf("%s: %w", stacks[side].Name, err))
		}
	}
	return stacks
}

// scanDigesting is [Gatherer.Scan], but learns nothing from an object that the reader's cache has met.
func scanDigesting(ctx context.Context, request Request, reader *snapshots.Reader) *Gatherer {
	g := New(request)
	g.scan(ctx, func(object *state.Object) bool {
		scope := ""
		if g.bundle != nil {
			scope = g.bundle.Digest // by its own schemas, other things are secret
		}
		return reader.Visit(object, scope)
	})
	return g
}

// fetch puts the real attributes in place of the digests of the wanted objects.
// restore gives the newer state its digests back, for another comparison.
func fetch(ctx context.Context, wanted [2]map[*state.Object]bool, states [2]*state.State, sources [2]evidence.Source) (restore func(), errs [2]error) {
	digests := [2]map[*state.Object][]byte{{}, {}}
	both(func(side int) {
		if len(wanted[side]) == 0 {
			return
		}
		errs[side] = Revisit(ctx, sources[side], states[side], func(object *state.Object, attributes []byte) bool {
			if wanted[side][object] {
				digests[side][object], object.Attributes = object.Attributes, bytes.Clone(attributes)
			}
			return len(digests[side]) < len(wanted[side])
		})
	})
	return func() {
		for object, attributes := range digests[1] {
			object.Attributes = attributes
		}
	}, errs
}

// both works on two sides at once. A panic reaches the caller, who can recover.
func both(work func(side int)) {
	outcome := make(chan any, 1)
	go func() {
		defer func() { outcome <- recover() }()
		work(1)
	}()
	work(0)
	if cause := <-outcome; cause != nil {
		panic(cause)
	}
}
