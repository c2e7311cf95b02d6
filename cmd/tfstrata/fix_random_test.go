package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

var fixSeeds = flag.Int("fix.seeds", 1, "how many stacks TestRandomFixes draws")

// Once git has applied a patch, the binary itself must plan nothing for what fix claims, and no
// more than before for the rest. With -v it logs the share that was settled.
func TestRandomFixes(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		var mu sync.Mutex
		chosen, settled := map[report.FixMode]int{}, map[report.FixMode]int{}
		t.Cleanup(func() { t.Logf("settled %v of %v", settled, chosen) })
		for seed := range *fixSeeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				d := drawRoutes(uint64(seed), uint64(len(bin.Name)))
				s := newFixable(t, bin, d.files, "../prod.tfvars")
				d.drift(s.Stack)
				before := s.planned()
				for _, mode := range []report.FixMode{report.Adopt, report.IgnoreDrift, report.Revert} {
					fix := s.fix("--" + string(mode))
					s.holdAgainstThePlan(fix, before)
					if mode == report.Adopt {
						d.wantAdopted(t, fix)
					}
					mu.Lock()
					chosen[mode], settled[mode] = chosen[mode]+len(fix.Entries), settled[mode]+len(fix.Settled())
					mu.Unlock()
				}
			})
		}
	})
}

// holdAgainstThePlan applies a patch, runs any command, and takes the patch out again.
func (s fixable) holdAgainstThePlan(fix *report.Fix, before []report.Place) {
	s.t.Helper()
	s.applyPatch(fix.Patch)
	if fix.Apply != "" {
		s.shell(fix.Apply)
	}
	after := s.planned()
	for _, entry := range fix.Settled() {
		attribute, _, _ := strings.Cut(entry.Path, "[")
		if slices.Contains(after, report.Place{Address: entry.Address, Path: entry.Path}) || slices.Contains(after, report.Place{Address: entry.Address, Path: attribute}) {
			s.t.Errorf("--%s claims %s %s, which is still planned:\n%s", fix.Mode, entry.Address, entry.Path, fix.Patch)
		}
	}
	for _, place := range after {
		isLeft := func(entry report.FixEntry) bool { return entry.Address == place.Address }
		if !slices.Contains(before, place) || !slices.ContainsFunc(fix.Left(), isLeft) {
			s.t.Errorf("after --%s, %s %s is planned:\n%s", fix.Mode, place.Address, place.Path, fix.Patch)
		}
	}
	if len(fix.Settled()) == 0 || !fix.Proved {
		s.t.Errorf("--%s settles nothing, or does not prove it: %+v", fix.Mode, fix)
	}
	runIn(s.t, s.root(), s.Env, s.bin.Path, "fmt", "-check", "-diff", "-recursive")
	runIn(s.t, s.root(), s.Env, "git", "checkout", ".")
}

// wantAdopted checks that only what is shared or computed is left, and that no comment goes but with its line or block.
func (d *routedStack) wantAdopted(t *testing.T, fix *report.Fix) {
	t.Helper()
	for _, entry := range fix.Left() {
		o := d.objects[slices.IndexFunc(d.objects, func(o *routedObject) bool { return o.address == entry.Address })]
		if attribute, _, _ := strings.Cut(entry.Path, "["); !o.stuck[attribute] {
			t.Errorf("%s %s is left: %s\n%s", entry.Address, entry.Path, entry.Why, d.files["main.tf"])
		}
	}
	if removed, added := linesWith(fix.Patch, "-", "# keep"), linesWith(fix.Patch, "+", "# keep"); removed != added {
		t.Errorf("the patch loses comments:\n%s", fix.Patch)
	}
}

func linesWith(patch, sign, text string) (n int) {
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, sign) && strings.Contains(line, text) {
			n++
		}
	}
	return n
}
