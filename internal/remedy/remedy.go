// Package remedy works out the patch or the command that settles drift, and proves it.
//
// Each chosen entry becomes an item. The items' edits are made together on copies of the
// files, and judged twice: by evaluating the code, and by planning it. What fails is
// narrowed down to its item, which then tries another edit or is left, with the reason.
package remedy

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/remedy/follow"
	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Request says which drift to settle, and how.
type Request struct {
	Mode report.FixMode
	// Addresses and Paths narrow the choice. With none, it is all that there is to act on.
	Addresses []selector.Selector
	Paths     []addr.Path
}

// Stack is what is known of the stack.
type Stack struct {
	*facts.Facts
	Checkout *evidence.Checkout
	// Report is that of drift, judged by the settings and not yet redacted.
	Report *report.Stack
	// Here is the absolute path of the current folder.
	Here string
	// Protected is set where the normal plan failed only on prevent_destroy.
	Protected bool
}

// work is one run on a stack.
type work struct {
	Request
	Stack
	ctx     context.Context
	objects map[addr.Instance]object
	// items are all that were chosen, and kept those whose edits hold, in the order in which they were judged.
	items, kept []*item
	// masked holds the drift of each object that a rule masks, chosen or not.
	masked map[addr.Instance][]*drift.Change
	// original is the code with no edit.
	original *draft
	located  map[string]location
	// dataFiles holds the files that the code reads, as far as a value was followed into them.
	dataFiles map[string][]byte
	shapes    *value.Shapes
	secrets   func() *redact.Code
	// pinned holds the variables whose value in the plan no file gives, and fixed says why any is not to be edited.
	pinned map[string]any
	fixed  map[string]string
	prover
}

// object is one as it really is.
type object struct {
	attributes map[string]any
	shape      *value.Shape
}

// item is a chosen entry on its way to being settled or left.
type item struct {
	*report.FixEntry
	address addr.Instance
	// change is nil for an entry of ignore_changes that is mended, resource then its block, and instead the entries to take its place.
	change   *drift.Change
	resource addr.Resource
	instead  []addr.Path
	// leads is set where it has an exposure that the settings do not excuse.
	leads bool
	// next returns the next edit, or nil once there is none to make. It is nil where the item takes no patch.
	next func(*follow.Code) (*hcledit.Edit, error)
	// target is set where the code is to give a value.
	target *follow.Target
	// edits are those of the last draft, and tried the places of those that failed.
	edits []hcledit.Edit
	tried map[string]bool
	// editsOriginal is set where the first of those edits was made on the code with no other.
	editsOriginal bool
	// failure is why its first edits failed, and attempts counts those that did.
	failure  string
	attempts int
}

func (i *item) isLeft() bool { return i.Why != "" }

// leave gives up on an item. The first failure says most, as later edits were only second choices.
func (i *item) leave(why string) { i.Why = cmp.Or(i.failure, why) }

// Settle returns the account of a run, which is not yet redacted.
func Settle(ctx context.Context, request Request, stack Stack) (*report.Fix, error) {
	w := &work{Request: request, Stack: stack, ctx: ctx, located: map[string]location{}, dataFiles: map[string][]byte{}, shapes: value.NewShapes(stack.Schemas)}
	w.objects, w.secrets = w.refreshedObjects(), sync.OnceValue(func() *redact.Code { return w.Secrets().InCode(w.Code) })
	fix := &report.Fix{Mode: request.Mode, Entries: []report.FixEntry{}, NotProved: stack.Checkout.NoPlan}
	if err := w.start(); err != nil {
		return nil, err
	}
	if err := w.choose(); err != nil {
		return nil, err
	}
	if err := w.patchItems(); err != nil {
		return nil, err
	}
	if request.Mode == report.Revert {
		w.describeApply(fix)
	}
	final := w.finalDraft()
	if err := w.describePatch(fix, final); err != nil {
		return nil, err
	}
	for _, i := range w.items {
		i.Settled = !i.isLeft()
		if !i.Settled {
			i.Files, i.Caution = nil, ""
		}
		fix.Entries = append(fix.Entries, *i.FixEntry)
	}
	fix.Proved = stack.Checkout.Plan != nil
	fix.Notes = w.notes(fix, final)
	return fix, ctx.Err()
}

// patchItems leaves the items whose edits do not hold.
func (w *work) patchItems() error {
	kept, err := w.sift(nil, w.groups(), w.judgeCode)
	if err == nil {
		kept, err = w.sift(kept, w.secondChances(), w.judgeCode)
	}
	if err == nil && w.Checkout.Plan != nil {
		kept, err = w.sift(nil, byReplacement(kept), w.judgeCodeAndPlan)
	}
	w.kept = slices.Concat(kept...)
	w.settleFollowers()
	return err
}

// finalDraft has the edits that were proved, less those of any item that has been left since.
func (w *work) finalDraft() *draft {
	d, _ := w.draft(slices.DeleteFunc(slices.Clone(w.kept), (*item).isLeft)) // they have been judged
	return d
}

func (w *work) refreshedObjects() map[addr.Instance]object {
	objects := map[addr.Instance]object{}
	for _, plan := range w.Plans() {
		for resource := range planjson.Prior(plan.JSON) {
			address, err := addr.ParseInstance(resource.Address)
			if err == nil && resource.DeposedKey == "" {
				objects[address] = object{resource.AttributeValues, w.shapes.Of(resource.ProviderName, address.Mode, address.Type)}
			}
		}
	}
	return objects
}

// notes say what the proof cannot have seen.
func (w *work) notes(fix *report.Fix, d *draft) (notes []string) {
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		notes = append(notes, w.Checkout.Caveats(name)...)
	}
	if dormant := w.dormantReaders(d); len(dormant) > 0 {
		notes = append(notes, "These blocks make no object now, and read an edited value too: "+report.List(dormant, 5)+".")
	}
	inCode := slices.ContainsFunc(fix.Settled(), func(e report.FixEntry) bool { return slices.ContainsFunc(e.Files, isCodeFile) })
	hasVariants := w.Workspace != "" && w.Workspace != "default" || len(w.Checkout.VarFiles) > 0
	if inCode && hasVariants {
		notes = append(notes, "The patch edits the code, which any other workspace or variable file of this stack runs too. Only this one was looked at.")
	}
	if fix.Apply != "" && !w.Checkout.Run.Initialised && w.Unit == nil && !w.Checkout.IsBundle {
		notes = append(notes, "The stack is not initialised: run "+w.Checkout.Run.Program+" init first.")
	}
	if w.Protected && w.Mode != report.Revert {
		notes = append(notes, "The stack's own plan fails on prevent_destroy, so the copy was planned without that.")
	}
	return notes
}
