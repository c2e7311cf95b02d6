package planfile

import (
	"archive/zip"
	"errors"
	"io"
)

// Join writes the plan file that a normal plan with its own refresh would have left. It takes a
// refresh-only plan, and a plan that was made from its [File.StoredPart] with -refresh=false. That
// one has the changes, but knows neither the drift nor where an object was before the moves.
func Join(w io.Writer, refresh, unrefreshed File) error {
	first, err := decode(refresh, planEntry, readPlanMessage)
	if err != nil {
		return err
	}
	second, err := decode(unrefreshed, planEntry, readPlanMessage)
	if err != nil {
		return err
	}
	if len(second.all(driftField)) > 0 {
		return errors.New("the second plan has moved further objects")
	}
	drift := first.all(driftField)
	if err := second.restoreMoves(drift); err != nil {
		return err
	}
	return unrefreshed.copyWith(w, append(second, drift...))
}

// restoreMoves gives each change the previous address that the object has in the drift, which lists every move.
func (m message) restoreMoves(drift []field) error {
	previous := map[string][]byte{}
	for _, f := range drift {
		change, err := parseMessage(f.content)
		if err != nil {
			return err
		}
		previous[string(change.get(addressField))] = change.get(previousAddressField)
	}
	for i, f := range m {
		if f.number != changesField {
			continue
		}
		change, err := parseMessage(f.content)
		if err != nil {
			return err
		}
		if from := previous[string(change.get(addressField))]; len(from) > 0 {
			m[i] = bytesField(changesField, append(change, bytesField(previousAddressField, from)).encode())
		}
	}
	return nil
}

// copyWith writes the archive with another entry "tfplan".
func (f File) copyWith(w io.Writer, plan message) error {
	archive, err := zip.OpenReader(string(f))
	if err != nil {
		return err
	}
	defer archive.Close()
	copied := zip.NewWriter(w)
	for _, entry := range archive.File {
		if entry.Name != planEntry {
			err = errors.Join(err, copied.Copy(entry))
		}
	}
	if err != nil {
		return err
	}
	entry, err := copied.CreateHeader(&zip.FileHeader{Name: planEntry, Method: zip.Store})
	if err != nil {
		return err
	}
	_, err = entry.Write(plan.encode())
	return errors.Join(err, copied.Close())
}
