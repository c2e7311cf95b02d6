package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

var ledgerSeeds = flag.Int("ledger.seeds", 1, "how many stacks TestEveryChangeHasItsCause draws")

// origins are the kinds of disturbance, by the causes that they are reported as.
var origins = []string{"code", "drift", "input"}

// drawnStack is small groups of objects that read a data source and one another, and disturbances of each kind.
type drawnStack struct {
	rng            *rand.Rand
	before, edited strings.Builder
	// outside holds the changes to the cloud, by origin.
	outside map[string][]func(*tftest.Stack)
	// guessed holds the groups with an expression that only Terraform can evaluate.
	guessed map[string]bool
	groups  []string
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func drawStack(rng *rand.Rand, groups int) *drawnStack {
	d := &drawnStack{rng: rng, outside: map[string][]func(*tftest.Stack){}, guessed: map[string]bool{}}
	for i := range groups {
		group := fmt.Sprint("g", i)
		d.groups, d.guessed[group] = append(d.groups, group), rng.IntN(6) == 0
		d.write(fmt.Sprintf("data \"fixture_object\" %[1]q { name = %[1]q }\nlocals { %[1]s = data.fixture_object.%[1]s.tags }\n", group), "")
		if rng.IntN(2) == 0 {
			d.disturb("input", group, pick(rng, inputChanges...))
		}
		for n := range 4 {
			d.drawObject(group, n)
		}
		d.drawPool(group)
	}
	return d
}

var inputChanges = []func(map[string]any){
	func(o map[string]any) { o["description"] = "image-2" },
	func(o map[string]any) { o["tags"].(map[string]any)["a"] = "moved" },
	func(o map[string]any) { o["tags"].(map[string]any)["new"] = "added" },
	func(o map[string]any) { delete(o["tags"].(map[string]any), "spare") },
	func(o map[string]any) { o["size"] = 3 },
	func(o map[string]any) { o["size"] = 1 },
}

var driftChanges = []func(map[string]any){
	func(o map[string]any) { o["description"] = "by hand" },
	func(o map[string]any) { o["zone"] = "elsewhere" },
	func(o map[string]any) { o["tier"] = "premium" },
	func(o map[string]any) { o["revision"] = 41 },
	func(o map[string]any) { o["tags"].(map[string]any)["a"] = "console" },
	func(o map[string]any) { o["policy"] = `{ "v": 1 }` }, // only the layout differs
}

// write adds code that is the same before and after the edit, unless an edited text is given.
func (d *drawnStack) write(before, edited string) {
	d.before.WriteString(before)
	if edited == "" {
		edited = before
	}
	d.edited.WriteString(edited)
}

func (d *drawnStack) disturb(origin, name string, change func(map[string]any)) {
	d.outside[origin] = append(d.outside[origin], func(s *tftest.Stack) { s.Edit(name, change) })
}

// expression returns a string that reads nothing, the group's data source, or its earlier objects.
func (d *drawnStack) expression(group string, n int) string {
	read := func() string {
		other := fmt.Sprintf("fixture_object.%s_%d.", group, d.rng.IntN(max(n, 1)))
		if n > 0 && d.rng.IntN(3) > 0 {
			return other + pick(d.rng, "description", "revision", "id", "tier", `tags["a"]`, `tags["b"]`, "policy")
		}
		return pick(d.rng, "data.fixture_object."+group+".description", "local."+group+`["a"]`, "local."+group+".b")
	}
	text := pick(d.rng, "fixed", "fixed", "${"+read()+"}", "${"+read()+"}", "${"+read()+"}/${"+read()+"}")
	if d.guessed[group] {
		text += `${file("suffix.txt")}`
	}
	return text
}

func (d *drawnStack) drawObject(group string, n int) {
	name := fmt.Sprint(group, "_", n)
	lifecycle := "ignore_changes = " + pick(d.rng, "[]", "[]", "[]", "[description]", "[zone]", "[tags]", `[tags["a"]]`, "[policy]", "all")
	if n > 0 && d.rng.IntN(6) == 0 {
		lifecycle += fmt.Sprintf("\nreplace_triggered_by = [fixture_object.%s_%d%s]", group, n-1, pick(d.rng, "", ".description"))
	}
	arguments := []string{d.expression(group, n), pick(d.rng, "a", d.expression(group, n)), d.expression(group, n), "b"}
	block := func() string {
		return fmt.Sprintf("resource \"fixture_object\" %[1]q {\nname = %[1]q\ndescription = \"%s\"\nzone = \"%s\"\ntags = { a = \"%s\", b = \"%s\" }\n"+
			"policy = jsonencode({ v = 1 })\nlifecycle {\n%s\n}\n}\n", name, arguments[0], arguments[1], arguments[2], arguments[3], lifecycle)
	}
	before := block()
	if d.rng.IntN(5) == 0 {
		arguments[d.rng.IntN(len(arguments))] += "-edited"
	}
	d.write(before, block())
	switch d.rng.IntN(16) {
	case 0:
		d.outside["drift"] = append(d.outside["drift"], func(s *tftest.Stack) { s.Delete(name) })
	case 1, 2, 3, 4:
		d.disturb("drift", name, pick(d.rng, driftChanges...))
	}
}

// drawPool adds a block whose instances may come from the data source, and may be added or deleted in the code.
func (d *drawnStack) drawPool(group string) {
	block := func(repeat, key string) string {
		return fmt.Sprintf("resource \"fixture_object\" \"%[1]s_pool\" {\n%s\nname = \"%[1]s_pool${%[3]s}\"\n}\n", group, repeat, key)
	}
	counted := block("count = data.fixture_object."+group+".size", "count.index")
	keyed := block("for_each = local."+group, "each.key")
	switch d.rng.IntN(6) {
	case 0, 1:
		d.write(counted, "")
	case 2, 3:
		d.write(keyed, "")
	case 4:
		d.write(block("count = 2", "count.index"), block(pick(d.rng, "count = 1", "count = 3"), "count.index"))
	default:
		d.write(block("count = 1", "count.index"), "\n")
	}
}

// planned holds what a plan does to each object: its action, and each argument that it changes with the new value.
type planned map[string][]string

func plannedNow(t *testing.T, s *tftest.Stack) planned {
	t.Helper()
	file := filepath.Join(t.TempDir(), "plan")
	s.Run("plan", "-out="+file)
	plan, err := drift.ReadPlan(strings.NewReader(s.Run("show", "-json", file)))
	succeed(t, err)
	all := planned{}
	for _, c := range plan.JSON.ResourceChanges {
		action := planjson.ActionOf(c.Change)
		if action == planjson.NoOp || action == planjson.Read {
			continue
		}
		all[c.Address] = []string{string(action)}
		for _, delta := range (value.Differ{}).Diff(nil, c.Change.Before, c.Change.After, nil) {
			forces := slices.ContainsFunc(planjson.ReplacePaths(c.Change), delta.Path.Contains)
			if forces || action == planjson.Update && value.LastName(delta.Path) != "revision" {
				all[c.Address] = append(all[c.Address], delta.Path.String()+"="+value.Encode(delta.After))
			}
		}
	}
	return all
}

// TestEveryChangeHasItsCause lets Terraform say what causes each change, by planning with
// every subset of the disturbances. It then applies them all.
func TestEveryChangeHasItsCause(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		seen := map[string]bool{}
		for seed := range *ledgerSeeds {
			checkDrawnStack(t, bin, drawStack(rand.New(rand.NewPCG(uint64(seed), uint64(len(bin.Name)))), 14), seen)
		}
		for _, cause := range append(origins, "dependency") {
			if !seen[cause] {
				t.Errorf("the seed never gives the cause %s", cause)
			}
		}
	})
}

// checkDrawnStack notes in seen each cause that it meets.
func checkDrawnStack(t *testing.T, bin tftest.Binary, d *drawnStack, seen map[string]bool) {
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + d.before.String(), "suffix.txt": "!"})
	for _, group := range d.groups {
		source := `{"name": "` + group + `", "description": "image-1", "size": 2, "tags": {"a": "one", "b": "two", "spare": "three"}}`
		succeed(t, os.WriteFile(filepath.Join(s.Cloud, "obj-"+group+".json"), []byte(source), 0o600))
	}
	s.Apply()
	cloud := t.TempDir()
	succeed(t, os.CopyFS(cloud, os.DirFS(s.Cloud)))
	disturb := func(chosen ...string) planned {
		succeed(t, os.RemoveAll(s.Cloud))
		succeed(t, os.CopyFS(s.Cloud, os.DirFS(cloud)))
		s.Write("main.tf", tftest.Providers+d.before.String())
		for _, origin := range chosen {
			if origin == "code" {
				s.Write("main.tf", tftest.Providers+d.edited.String())
			}
			for _, change := range d.outside[origin] {
				change(s)
			}
		}
		return plannedNow(t, s)
	}
	alone, without := map[string]planned{}, map[string]planned{}
	for _, origin := range origins {
		without[origin] = disturb(slices.DeleteFunc(slices.Clone(origins), func(other string) bool { return other == origin })...)
		alone[origin] = disturb(origin)
		if origin == "drift" {
			continue
		}
		run := live(t, bin, s, "drift")
		// An edit to an ignored argument cannot be told from absorbed drift, so its loss may warn.
		mayFail := len(findingsOf(run.stack(), "mask-will-not-hold")) > 0
		if origin == "input" && len(alone[origin]) > 0 {
			run.exits(2)
		} else if !mayFail {
			run.exits(0)
		}
	}
	all := disturb(origins...)
	found := live(t, bin, s, "drift").exits(2).stack()

	actions, failing := map[string]string{}, failingObjects(found)
	for _, p := range found.Pending {
		actions[p.Address], seen[p.Cause] = p.Action, true
		group, _, _ := strings.Cut(strings.TrimPrefix(p.Address, "fixture_object."), "_")
		for _, origin := range origins {
			o := oracle{all[p.Address], alone[origin][p.Address], without[origin][p.Address], alone["code"][p.Address]}
			named := slices.ContainsFunc(p.Causes(), func(c report.PendingCause) bool { return c.Cause == origin || c.Origin == origin })
			switch {
			case origin != "code" && o.isBehind() && !failing[p.Address]:
				t.Errorf("the %s behind %s fails nothing: %s", origin, p.Address, value.Encode(p))
			case d.guessed[group]:
			case o.isBehind() && !named, o.hasNoPart() && named, p.Cause == "unknown":
				t.Errorf("%s is named: %t, but Terraform says %q of %s", origin, named, o, value.Encode(p))
			}
		}
	}
	wantEqual(t, "the objects that are pending", slices.Sorted(maps.Keys(actions)), slices.Sorted(maps.Keys(all)))
	for address, action := range appliedNow(t, s) {
		if actions[address] != action {
			t.Errorf("the apply did %s %s, and the report said %q", action, address, actions[address])
		}
	}
	if t.Failed() {
		t.Fatalf("the edited code:\n%s", &d.edited)
	}
}

// oracle is what Terraform plans for one object: with all disturbances, with one kind alone, without that kind, and with the edits alone.
type oracle struct{ all, alone, without, edited []string }

// isBehind reports whether a part of the change is gone without the kind of disturbance. That
// does not count if it only cleared the way, as drift can turn a replacement into an update.
func (o oracle) isBehind() bool {
	return !isSubset(o.all, o.without) && (len(o.without) == 0 || len(o.alone) > 0 && (slices.Equal(o.alone, o.edited) || !isSubset(o.all, o.edited)))
}

func (o oracle) hasNoPart() bool { return len(o.alone) == 0 && slices.Equal(o.all, o.without) }

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}

// failingObjects returns those that a warning or an error is about, or leads to.
func failingObjects(s *report.Stack) map[string]bool {
	failing := map[string]bool{}
	for _, finding := range s.Findings {
		failing[finding.Address] = failing[finding.Address] || finding.Severity.AtLeast(report.Warning)
	}
	for _, entry := range s.Drift {
		for _, effect := range entry.Effects {
			failing[effect.Address] = failing[effect.Address] || entry.Severity.AtLeast(report.Warning)
		}
	}
	return failing
}

// appliedNow applies the stack, and returns what that did to each object.
func appliedNow(t *testing.T, s *tftest.Stack) map[string]string {
	t.Helper()
	did := map[string]string{}
	for line := range strings.Lines(s.Run("apply", "-auto-approve", "-json")) {
		var event struct {
			Type string
			Hook struct {
				Resource struct{ Addr string }
				Action   string
			}
		}
		succeed(t, json.Unmarshal([]byte(line), &event))
		address := event.Hook.Resource.Addr
		switch {
		case event.Type != "apply_complete" || strings.HasPrefix(address, "data."):
		case did[address] != "":
			did[address] = "replace"
		default:
			did[address] = strings.Replace(event.Hook.Action, "delete", "destroy", 1)
		}
	}
	return did
}
