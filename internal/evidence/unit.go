package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state"
)

// Unit is what a Terragrunt unit adds to the code of its working copy. Its positions
// start from the unit's folder. Bundles store it as JSON.
type Unit struct {
	// Module is the folder that the code is copied from, or "" where it is downloaded.
	Module string     `json:"module,omitempty"`
	Source config.Pos `json:"source"`
	// Files says where the root module's other files come from, by their name.
	Files  map[string]Written    `json:"files,omitempty"`
	Inputs map[string]config.Pos `json:"inputs,omitempty"`
	// Edited names the inputs that differ at the base revision, and BaseEnv has their TF_VAR_ entries there.
	Edited  []string `json:"edited,omitempty"`
	BaseEnv []string `json:"base_environment,omitempty"`
	// Opaque has a TF_VAR_ entry for each input of which the unit's files do not tell all.
	Opaque []string `json:"opaque,omitempty"`
	// Outputs are those that it reads of each dependency.
	Outputs map[string]map[string]state.Output `json:"outputs,omitempty"`
}

// Written is where the first line of a file stands. A generated one ends at LastLine, and starts Skip lines late.
type Written struct {
	config.Pos
	Generated bool `json:"generated,omitempty"`
	LastLine  int  `json:"last_line,omitempty"`
	Skip      int  `json:"skip,omitempty"`
}

// InRepository returns where a position in the working copy is written. What is
// downloaded is placed at the call that asks for it. The code may be nil.
func (u *Unit) InRepository(pos config.Pos, code *config.Tree) config.Pos {
	written, isOwn := u.Files[pos.File]
	switch {
	case isOwn && written.Generated:
		return config.Pos{File: written.File, Line: max(written.Line, min(written.LastLine, written.Line+pos.Line-1-written.Skip))}
	case isOwn:
		return config.Pos{File: written.File, Line: pos.Line}
	case !config.IsCode(path.Base(pos.File)) || path.IsAbs(pos.File):
		return pos
	case config.IsDownloaded(pos.File):
		if call := code.CallThatDownloads(pos.File); call != nil {
			return u.InRepository(call.Pos, code)
		}
		return u.Source
	case u.Module == "":
		return u.Source
	}
	return config.Pos{File: path.Join(u.Module, pos.File), Line: pos.Line}
}

// BaseVariables returns what the code at the base revision is evaluated with.
func (s *Stack) BaseVariables() config.Inputs {
	inputs := s.Variables()
	if s.Unit == nil {
		return inputs
	}
	for _, name := range s.Unit.Edited {
		delete(inputs.Known, name)
		inputs.Env = slices.DeleteFunc(slices.Clone(inputs.Env), func(entry string) bool { return strings.HasPrefix(entry, "TF_VAR_"+name+"=") })
	}
	inputs.Env = slices.Concat(inputs.Env, s.Unit.BaseEnv)
	return inputs
}
