package terraform

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
)

// Outputs returns the root module's outputs as `output -json` prints them. With no state there are none.
func (s *Session) Outputs(ctx context.Context) (json.RawMessage, error) {
	none := json.RawMessage("{}")
	path, isLocal, err := s.LocalState()
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); isLocal && (errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0) {
		return none, nil
	}
	if outputs := outputsIn(path); outputs != nil {
		return outputs, nil
	}
	path, err = s.PullState(ctx)
	if errors.Is(err, ErrNoState) {
		return none, nil
	} else if err != nil {
		return nil, err
	}
	if outputs := outputsIn(path); outputs != nil {
		return outputs, nil
	}
	return nil, &Error{Op: "state pull", Cause: "it printed no outputs", Fix: fixRerun}
}

// outputsIn returns nil for a file that is not a plain state of format 4.
func outputsIn(path string) json.RawMessage {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var member json.RawMessage
		key, keyErr := decoder.Token()
		if err = errors.Join(keyErr, decoder.Decode(&member)); err == nil && key == "outputs" {
			return member
		}
	}
	return nil
}
