package remedy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/remedy/patch"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// secretFaults refuses a draft whose patch would quote a secret. The patch of the whole file
// decides that. Looking at each edit alone only says whom to blame, which spares [work.sift] its halving.
func (w *work) secretFaults(d *draft, items []*item) verdict {
	faults := verdict{}
	refused := map[string]patch.Version{}
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		_, err := w.patchOf(name, name, d)
		if err == nil {
			continue
		}
		refused[name] = w.version(name, w.original.Source(name))
		faults[nil] = cmp.Or(faults[nil], w.whyNoPatch(name, err, items[len(items)-1]))
	}
	for _, i := range items {
		if !i.editsOriginal {
			continue
		}
		edit := i.edits[0]
		if file, isRefused := refused[edit.File]; isRefused {
			if secret := quotedBy(edit, w.original.Source(edit.File), file.Privacy); secret != nil {
				faults[i] = w.whyNoPatch(edit.File, secret, i)
			}
		}
	}
	return faults
}

func (w *work) whyNoPatch(name string, err error, i *item) string {
	secret, isSecret := errors.AsType[*patch.SecretError](err)
	switch {
	case !isSecret:
		return err.Error()
	case secret.Added:
		return "the edit would write a secret into the code"
	default:
		at := w.position(config.Pos{File: name, Line: secret.Line})
		return fmt.Sprintf("a patch would have to quote %s, which holds a secret: make the edit%s by hand", at, w.editedAt(i))
	}
}

// linesAfterEdit is enough for the line that a patch must show next, even if an empty line and a brace slide past the change.
const linesAfterEdit = 4

// quotedBy returns the secret of a file that the patch of one edit would quote, or nil. It reads only the lines at the edit.
func quotedBy(edit hcledit.Edit, source []byte, privacy func(line int) patch.Privacy) *patch.SecretError {
	start, end := bytes.LastIndexByte(source[:edit.Start], '\n')+1, edit.End
	for range linesAfterEdit {
		rest, _, _ := bytes.Cut(source[end:], []byte("\n"))
		end = min(end+len(rest)+1, len(source))
	}
	above := edit.Line - 1
	before := patch.Version{Text: string(source[start:end]), Privacy: func(line int) patch.Privacy { return privacy(above + line) }}
	after := patch.Version{
		Text:    string(source[start:edit.Start]) + edit.Text + string(source[edit.End:end]),
		Privacy: func(int) patch.Privacy { return patch.Open },
	}
	_, err := patch.Of(edit.File, before, after)
	secret, isSecret := errors.AsType[*patch.SecretError](err)
	if !isSecret {
		return nil
	}
	return &patch.SecretError{Line: above + secret.Line}
}
