package terraform

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfstrata/tfstrata/internal/capture/terraform/noignore"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/sys/relpath"
)

// PlanEdited plans a scratch copy of the code with some of its files and variables changed. Like
// [Session.PlanUnmasked], it starts from the refreshed state of the last plan if that can be had.
func (s *Session) PlanEdited(ctx context.Context, edited evidence.Edited) (*Plan, error) {
	state, refreshed, err := s.stateToCopy(ctx)
	if err != nil {
		return nil, err
	}
	defer state.Close()
	s.busy.Lock()
	defer s.busy.Unlock()
	code, err := s.newRewrittenCode(state, edited.Files, func(name string, source []byte) []byte {
		if edited.Unprotected {
			source = noignore.Unprotected(name, source)
		}
		return noignore.Backend(name, source)
	})
	if err != nil {
		return nil, err
	}
	run := planRun{
		step: "Planning with the patch", workdir: code.workdir, env: newEnvironment(edited.Env), vars: slices.Clone(s.args.vars),
		options: []tfexec.PlanOption{tfexec.Lock(false), tfexec.Refresh(!refreshed)},
	}
	maps.Copy(run.env, code.env)
	for i, arg := range run.vars {
		if name := s.NameOf(arg.File); edited.Files[name] != nil {
			run.vars[i].File = code.locate(name)
		}
	}
	for _, target := range edited.Targets {
		run.flags = append(run.flags, "-target="+target)
	}
	return s.wholePlan(ctx, run)
}

// NameOf spells the absolute path of a variable file from the root module, as the files of the code are named.
func (s *Session) NameOf(file string) string {
	folder, err := resolve(filepath.Dir(file))
	if err == nil {
		file = filepath.Join(folder, filepath.Base(file))
	}
	return relpath.From(s.dir, file)
}
