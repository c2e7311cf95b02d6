package terraform

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfstrata/tfstrata/internal/capture/terraform/noignore"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// PlanWith plans a scratch copy of the code that has further blocks in its root module. It
// starts from the state that the last plan refreshed, or else from the stored one, and refreshes nothing.
func (s *Session) PlanWith(ctx context.Context, blocks string) (*Plan, error) {
	file, refreshed, err := s.stateToCopy(ctx)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	s.busy.Lock()
	defer s.busy.Unlock()
	var state io.Reader = file
	if refreshed {
		if state, err = storedPart(file, s.lastPlan); err != nil {
			return nil, scratchError(err)
		}
	}
	code, err := s.newRewrittenCode(state, nil, noignore.Backend)
	if err != nil {
		return nil, err
	}
	// The name is the scratch folder's own, so no file of the user's has it.
	if err := code.add(filepath.Join(code.dir, filepath.Base(s.scratch)+".tf"), []byte(blocks)); err != nil {
		return nil, scratchError(err)
	}
	run := planRun{
		step: "Planning with the moved blocks", workdir: code.workdir, env: code.env,
		options: []tfexec.PlanOption{tfexec.Lock(false), tfexec.Refresh(false)},
	}
	planFile, err := s.writePlan(ctx, run)
	if err != nil {
		return nil, err
	}
	return s.showPlan(ctx, run, planFile)
}

// storedPart leaves out of a plan's refreshed state what that plan read or imported. A
// data source in a new module would keep a moved block from taking the old module there.
func storedPart(refreshed io.Reader, planFile string) (io.Reader, error) {
	previous, err := openPlanEntry(planFile, "tfstate-prev")
	if err != nil {
		return nil, err
	}
	defer previous.Close()
	stored := map[string]bool{}
	if _, err := keepInstances(previous, func(address string) bool { stored[address] = true; return true }); err != nil {
		return nil, err
	}
	state, err := keepInstances(refreshed, func(address string) bool { return stored[address] })
	return strings.NewReader(value.Encode(state)), err
}

// keepInstances reads a state, and leaves out the instances that keep refuses.
func keepInstances(r io.Reader, keep func(address string) bool) (state map[string]any, err error) {
	decoder := json.NewDecoder(r)
	decoder.UseNumber()
	if err := decoder.Decode(&state); err != nil {
		return nil, err
	}
	resources, _ := state["resources"].([]any)
	state["resources"] = slices.DeleteFunc(resources, func(member any) bool {
		resource, _ := member.(map[string]any)
		instances, _ := resource["instances"].([]any)
		instances = slices.DeleteFunc(instances, func(instance any) bool {
			key := value.Get(instance, addr.Path{{Attr: "index_key"}})
			return !keep(value.Encode([]any{resource["module"], resource["mode"], resource["type"], resource["name"], key}))
		})
		if len(instances) > 0 {
			resource["instances"] = instances
		}
		return len(instances) == 0
	})
	return state, nil
}
