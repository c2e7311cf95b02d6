package terraform

import (
	"bytes"
	"context"
	"os"

	"github.com/tfstrata/tfstrata/internal/tf/planfile"
)

// IsPlanFile reports whether a file is what `plan -out` writes. OpenTofu encrypts
// a plan as it does a state, but keeps no lineage beside it.
func IsPlanFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // a pipe can be read only once
	}
	if planfile.File(path).IsArchive() {
		return true
	}
	head := readHead(path, headSize)
	return encrypted(head) && !bytes.Contains(head, []byte(`"lineage"`))
}

// ShowPlan converts a plan file of the user's to JSON, with the stack's providers. It plans nothing.
func (s *Session) ShowPlan(ctx context.Context, file string) (plan *Plan, err error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	err = s.prepared(ctx, func() (err error) {
		plan, err = s.finishPlan(ctx, newPlan(absolute(file), planRun{workdir: s.workdir}), nil)
		return err
	})
	return plan, err
}
