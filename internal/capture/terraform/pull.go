package terraform

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/hashicorp/terraform-exec/tfexec"
)

// ErrNoState means that nothing has been applied in the workspace yet.
var ErrNoState = errors.New("the workspace has no state")

// PullState gets the state through Terraform, from any backend and decrypted,
// and returns the scratch file that holds it. Its terraform_version is that of
// the binary, not of the state's writer.
func (s *Session) PullState(ctx context.Context) (path string, err error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	err = s.prepared(ctx, func() (err error) {
		defer s.step("Pulling the state")()
		flags := append(s.earlyVars(), "-no-color")
		path, err = s.capture(ctx, s.workdir, command{name: "state pull", flags: flags, call: func(tf *tfexec.Terraform) error {
			_, err := tf.StatePull(ctx)
			return err
		}})
		return err
	})
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", scratchError(err)
	}
	defer file.Close()
	// Output that is not a state is for the state's reader to explain.
	if head, err := readSnapshot(file); err == nil && head.blank() {
		return "", ErrNoState
	}
	return path, nil
}

// snapshot is what tells one state from another.
type snapshot struct {
	serial       uint64
	lineage      string
	hasResources bool
}

// blank reports whether the snapshot is a stand-in for a missing state.
func (s snapshot) blank() bool { return s == snapshot{} }

// readSnapshot reads a state as Terraform writes it, up to its first resource.
// Empty input gives a blank snapshot.
func readSnapshot(r io.Reader) (snapshot, error) {
	var head snapshot
	dec := json.NewDecoder(r)
	if _, err := dec.Token(); errors.Is(err, io.EOF) {
		return head, nil
	} else if err != nil {
		return head, err
	}
	for dec.More() {
		key, err := dec.Token()
		switch {
		case err != nil:
		case key == "serial":
			err = dec.Decode(&head.serial)
		case key == "lineage":
			err = dec.Decode(&head.lineage)
		case key == "resources":
			_, err = dec.Token()
			head.hasResources = dec.More()
			return head, err
		default:
			err = dec.Decode(new(json.RawMessage))
		}
		if err != nil {
			return head, err
		}
	}
	return head, nil
}
