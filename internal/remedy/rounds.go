package remedy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/remedy/follow"
	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// mostEdits bounds those of one item, in case two of them undo each other.
const mostEdits = 100

// draft makes the edits of some items, in rounds after each of which the code is read again.
func (w *work) draft(items []*item) (*draft, verdict) {
	d, open := w.original, items
	for _, i := range items {
		i.edits, i.editsOriginal = nil, false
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
		if d == w.original {
			for _, i := range open {
				i.editsOriginal = len(i.edits) > 0
			}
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
		unlikeFirst := slices.DeleteFunc(slices.Clone(all), func(other wish) bool { return other.edit.Text == all[0].edit.Text })
		for _, own := range all {
			others := all
			if own.edit.Text == all[0].edit.Text {
				others = unlikeFirst
			}
			at := slices.IndexFunc(others, func(other wish) bool {
				return other.item.address != own.item.address && other.edit.Text != own.edit.Text
			})
			if at >= 0 {
				own.item.edits = append(own.item.edits, own.edit)
				faults[own.item] = fmt.Sprintf("its value%s is shared with %s, which has drifted to another", w.editedAt(own.item), others[at].item.Address)
			}
		}
	}
	return wishes, faults
}

// compatible picks, by file, edits that can be made at once, and notes them with their items. The others wait for the next round.
func compatible(wishes []wish) map[string][]hcledit.Edit {
	spots, round, made := map[string][]*spot{}, map[string][]hcledit.Edit{}, map[hcledit.Edit]bool{}
	for _, want := range wishes {
		edit := want.edit
		if !made[edit] {
			// The spots of a file are in order, and no two touch.
			taken := spots[edit.File]
			at, _ := slices.BinarySearchFunc(taken, edit.Start, func(s *spot, start int) int { return cmp.Compare(s.first.End, start) })
			if at == len(taken) || !taken[at].first.Touches(edit) {
				spots[edit.File] = slices.Insert(taken, at, &spot{first: edit})
			}
			if spots[edit.File][at].admit(want) {
				round[edit.File], made[edit] = append(round[edit.File], edit), true
			}
		}
		if made[edit] {
			want.item.edits = append(want.item.edits, edit)
		}
	}
	return round
}

// spot is a part of a file that a round edits. It takes one edit, or any number that append to one ignore_changes.
type spot struct {
	first hcledit.Edit
	// appended holds the paths of the entries so far.
	appended value.PathIndex
	// isFull is set by the first edit that does not append, so that entries keep their order.
	isFull bool
}

// admit reports whether an edit that touches the spot is made in this round.
func (s *spot) admit(want wish) bool {
	if s.isFull || !want.edit.Appends || want.edit.Start != s.first.Start {
		s.isFull = true
		return want.edit == s.first
	}
	path := want.item.change.Path
	if len(s.appended.Around(path)) > 0 {
		return false // the next round finds that it needs no entry
	}
	s.appended.Add(path, 0)
	return true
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
