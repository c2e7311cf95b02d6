package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

var orderSeeds = flag.Uint64("order.seeds", 4, "random stacks to compare with `terraform graph`, for each binary")

// randomBlock is a resource, or with children a module call.
type randomBlock struct {
	name      string
	repeat    string // "", "count" or "for_each"
	size      int
	dependsOn []*randomBlock
	children  []*randomBlock
	deleted   bool
}

func randomBlocks(r *rand.Rand, n, depth int) []*randomBlock {
	var blocks []*randomBlock
	for i := range n {
		b := &randomBlock{name: fmt.Sprint("b", i), repeat: []string{"", "count", "for_each"}[r.IntN(3)], size: 2}
		if depth > 0 && r.IntN(3) == 0 {
			b.children = randomBlocks(r, 3, depth-1)
		}
		for _, earlier := range blocks {
			if r.IntN(2) == 0 {
				b.dependsOn = append(b.dependsOn, earlier)
			}
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func pruneBlocks(r *rand.Rand, blocks []*randomBlock) {
	for _, b := range blocks {
		b.deleted, b.size = r.IntN(5) < 2, r.IntN(b.size+1)
		pruneBlocks(r, b.children)
	}
}

// writeBlocks writes a module and those that it calls.
func writeBlocks(s *tftest.Stack, dir string, blocks []*randomBlock) {
	var code strings.Builder
	for _, b := range blocks {
		if b.deleted {
			continue
		}
		if b.children == nil {
			fmt.Fprintf(&code, "resource \"terraform_data\" %q {\n", b.name)
		} else {
			fmt.Fprintf(&code, "module %[1]q {\n  source = \"./%[1]s\"\n", b.name)
			writeBlocks(s, dir+b.name+"/", b.children)
		}
		switch b.repeat {
		case "count":
			fmt.Fprintf(&code, "  count = %d\n", b.size)
		case "for_each":
			fmt.Fprintf(&code, "  for_each = toset(slice([\"p\", \"q\"], 0, %d))\n", b.size)
		}
		fmt.Fprintf(&code, "  depends_on = [%s]\n}\n", strings.Join(b.references(), ", "))
	}
	s.Write(dir+"main.tf", code.String())
}

func (b *randomBlock) references() []string {
	var references []string
	for _, other := range b.dependsOn {
		switch {
		case other.deleted:
		case other.children == nil:
			references = append(references, "terraform_data."+other.name)
		default:
			references = append(references, "module."+other.name)
		}
	}
	return references
}

// graphWaves counts the destroys on the longest path from each destroy in the
// output of `graph -plan`.
func graphWaves(dot string) map[string]int {
	edges := map[string][]string{}
	for _, match := range regexp.MustCompile(`"\[root\] (.*)" -> "\[root\] (.*)"`).FindAllStringSubmatch(strings.ReplaceAll(dot, `\"`, `"`), -1) {
		edges[match[1]] = append(edges[match[1]], match[2])
	}
	depths, waves := map[string]int{}, map[string]int{}
	var depth func(string) int
	depth = func(node string) int {
		if known, ok := depths[node]; ok {
			return known
		}
		n := 0
		for _, next := range edges[node] {
			n = max(n, depth(next))
		}
		if address, ok := strings.CutSuffix(node, " (destroy)"); ok {
			n++
			waves[address] = n
		}
		depths[node] = n
		return n
	}
	for node := range edges {
		depth(node)
	}
	return waves
}

func TestWavesAreThoseOfTerraformsGraph(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		deepest := 0
		for seed := range *orderSeeds {
			r := rand.New(rand.NewPCG(seed, uint64(len(bin.Name))))
			s, blocks := tftest.NewStack(t, bin, nil), randomBlocks(r, 7, 2)
			writeBlocks(s, "", blocks)
			s.Apply()
			pruneBlocks(r, blocks)
			writeBlocks(s, "", blocks)
			s.Run("plan", "-out=../plan")

			got := map[string]int{}
			for _, object := range live(t, bin, s, "order").exits(0).stack().Destroy.Objects {
				got[object.Address], deepest = object.Wave, max(deepest, object.Wave)
			}
			wantEqual(t, fmt.Sprint("seed ", seed), got, graphWaves(s.Run("graph", "-plan=../plan")))
		}
		if deepest < 4 {
			t.Errorf("no stack has more than %d waves, which proves little", deepest)
		}
	})
}
