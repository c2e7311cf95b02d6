package remedy

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/remedy/follow"
	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
)

// mostEdits bounds those of one item, in case two of them undo each other.
const mostEdits = 100

// draft makes the edits of some items, in rounds after each of which the code is read again.
func (w *work) draft(items []*item) (*draft, verdict) {
	d, open := w.original, items
	for _, i := range items {
		i.edits = nil
	}
	for len(open) > 0 && w.ctx.Err() == nil {
		wanted, faults := w.nextEdits(d, open)
		if len(faults) > 0 || len(wanted) == 0 {
			return d, faults
		}
		files := map[string][]byte{}
		maps.Copy(files, d.files)
		for name, edits := range compatible(wanted) {
			files[name] = hcledit.Apply(d.Source(name), edits)
		}
		next, err := w.load(files)
		if err != nil {
			return d, verdict{nil: "the edit cannot be made: " + err.Error()}
		}
		d, open = next, nil
		for _, want := range wanted {
			open = append(open, want.item)
		}
	}
	return d, nil
}

// wish is the next edit of an item.
type wish struct {
	item *item
	edit hcledit.Edit
}

// nextEdits leaves out the items that need no more. Objects that want different values in one place are at fault.
func (w *work) nextEdits(d *draft, items []*item) (wishes []wish, faults verdict) {
	type place struct {
		file  string
		start int
	}
	rivals := map[place][]wish{}
	faults = verdict{}
	for _, i := range items {
		edit, err := w.nextEdit(d, i)
		if err != nil {
			faults[i] = err.Error()
		} else if edit != nil {
			wishes = append(wishes, wish{i, *edit})
		}
		if edit != nil && edit.Replaces && i.target != nil {
			rivals[place{edit.File, edit.Start}] = append(rivals[place{edit.File, edit.Start}], wish{i, *edit})
		}
	}
	for _, all := range rivals {
		for _, own := range all {
			at := slices.IndexFunc(all, func(other wish) bool {
				return other.item.address != own.item.address && other.edit.Text != own.edit.Text
			})
			if at >= 0 {
				own.item.edits = append(own.item.edits, own.edit)
				faults[own.item] = fmt.Sprintf("its value%s is shared with %s, which has drifted to another", w.editedAt(own.item), all[at].item.Address)
			}
		}
	}
	return wishes, faults
}

// compatible picks, by file, edits that can be made at once, and notes them with their items. The others wait for the next round.
func compatible(wishes []wish) map[string][]hcledit.Edit {
	round, made := map[string][]hcledit.Edit{}, map[hcledit.Edit]bool{}
	for _, want := range wishes {
		if edit := want.edit; !made[edit] && !slices.ContainsFunc(round[edit.File], edit.Touches) {
			round[edit.File], made[edit] = append(round[edit.File], edit), true
		}
		if made[want.edit] {
			want.item.edits = append(want.item.edits, want.edit)
		}
	}
	return round
}

func (w *work) nextEdit(d *draft, i *item) (*hcledit.Edit, error) {
	if len(i.edits) >= mostEdits {
		return nil, errors.New("its edits come to no end")
	}
	if _, isMade := d.Evaluator.SiteOf(i.address); !isMade && i.change != nil && d != w.original {
		return nil, nil // if another item's edit took it out, that is the one to blame
	}
	d.Allow = func(edit hcledit.Edit) error {
		if i.tried[edit.Place] {
			return follow.ErrAvoided
		}
		return w.locate(edit.File).err
	}
	return i.next(d.Code)
}
