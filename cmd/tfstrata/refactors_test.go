package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

var refactorSeeds = flag.Int("refactor.seeds", 2, "how many stacks TestRandomRefactors draws")

// The moved blocks that check emits must give the plan that the true ones give. With -v it logs the share that was matched.
func TestRandomRefactors(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		var mu sync.Mutex
		moved, matched := 0, map[string]int{}
		t.Cleanup(func() { t.Logf("of %d objects that moved, matched: %v", moved, matched) })
		for seed := range *refactorSeeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				s, truth := randomRefactor(t, bin, &model{Rand: rand.New(rand.NewPCG(uint64(seed), uint64(len(bin.Name))))})
				want, moves := planWith(t, s, truth)
				for _, flags := range []string{"--base HEAD", "", "--base HEAD --offline", "--base HEAD --code-only"} {
					run := execute(t, s.Env, "", append([]string{"check", s.Dir, "--binary", bin.Path, "--emit-moved"}, strings.Fields(flags)...)...)
					got, paired := planWith(t, s, run.stdout)
					for to, from := range paired {
						if moves[to] != from {
							t.Errorf("check %s takes %s for %s", flags, from, to)
						}
					}
					wantEqual(t, "the plan with the blocks of check "+flags+"\n"+run.stderr, got, want)
					mu.Lock()
					matched["check "+flags] += len(paired)
					mu.Unlock()
				}
				mu.Lock()
				moved += len(moves)
				mu.Unlock()
			})
		}
	})
}

// randomRefactor applies a stack, lets it drift, and edits its code. It returns the true moved blocks.
func randomRefactor(t *testing.T, bin tftest.Binary, m *model) (s *tftest.Stack, truth string) {
	for range 10 {
		m.grow([]string{"", "", "a", "a/b"})
	}
	files := m.files()
	s = tftest.NewStack(t, bin, files)
	s.Write(".gitignore", ".terraform/\n*.tfstate*\n")
	s.Apply()
	commitAll(t, s.Dir, s.Env)
	editSomeObjects(s, m, func(o map[string]any) { o["tags"] = map[string]string{"Team": "other", "Name": "do not touch"} })
	s.Run("apply", "-refresh-only", "-auto-approve")
	editSomeObjects(s, m, func(o map[string]any) { o["name"], o["description"] = fmt.Sprint(o["name"], "-old"), "edited" })

	before := map[*node][]string{}
	for _, n := range m.nodes {
		before[n] = n.addresses()
	}
	for step := range 1 + m.IntN(3) {
		t.Log(m.refactor(step))
	}
	for range 1 + m.IntN(3) {
		m.grow(m.modules())
	}
	for range 1 + m.IntN(3) {
		m.prune()
	}
	for _, n := range m.nodes {
		for i, from := range before[n] {
			if to := n.addresses()[i]; to != from {
				truth += movedBlock(from, to)
			}
		}
	}
	for name := range files {
		s.Remove(name)
	}
	for name, text := range m.files() {
		s.Write(name, text)
	}
	s.Run("get")
	return s, truth
}

func editSomeObjects(s *tftest.Stack, m *model, change func(map[string]any)) {
	for _, n := range m.nodes {
		if n.kind == namedObject && m.IntN(4) == 0 {
			s.Edit(fmt.Sprintf("o%d-%s", n.id, append(slices.Clone(n.items), "one")[0]), change)
		}
	}
}

// planWith returns the actions on each address once the blocks are added, and where each moved object was.
func planWith(t *testing.T, s *tftest.Stack, blocks string) (actions, moves map[string]string) {
	s.Write("moved.tf", blocks)
	defer s.Remove("moved.tf")
	var plan tfjson.Plan
	succeed(t, json.Unmarshal([]byte(fileText(t, savedPlan(t, s))), &plan))
	actions, moves = map[string]string{}, map[string]string{}
	for _, change := range plan.ResourceChanges {
		actions[change.Address] = fmt.Sprint(change.Change.Actions)
		if change.PreviousAddress != "" {
			moves[change.Address] = change.PreviousAddress
		}
	}
	return actions, moves
}
