package actiontest

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

type job struct {
	*Runner
	Result
	temp, artifacts string
	// path holds the folders of PATH. At first neither tfstrata nor Terraform is among them.
	path []string
	env  map[string]string
	// contexts are the values that a workflow and an action both see.
	contexts map[string]string
}

func (r *Runner) newJob(artifacts string) *job {
	machine := filepath.Join(r.home, "machine")
	j := &job{Runner: r, temp: filepath.Join(machine, "temp"), artifacts: artifacts, path: []string{"/usr/bin", "/bin"}}
	j.Workspace = filepath.Join(machine, "work space")
	r.must(os.RemoveAll(machine))
	r.must(os.MkdirAll(j.temp, 0o755))
	r.must(os.MkdirAll(j.Workspace, 0o755))
	j.contexts = map[string]string{
		"runner.temp": j.temp, "runner.os": "Linux", "runner.arch": "X64", "github.run_id": fmt.Sprint(r.runs), "github.run_attempt": "1",
	}
	maps.Copy(j.contexts, r.Contexts)
	return j
}

func (j *job) newScope() *scope {
	return &scope{job: j, values: maps.Clone(j.contexts), steps: map[string]bool{}}
}

func (j *job) run(definition jobDefinition, matrix map[string]string) Result {
	maps.Copy(j.contexts, matrix)
	j.env = j.newScope().expandAll(definition.Env)
	for name, value := range j.env {
		j.contexts["env."+name] = value
	}
	j.Failed = j.newScope().runSteps(definition.Steps)
	return j.Result
}

func (s *scope) runSteps(steps []step) (failed bool) {
	for _, step := range steps {
		if s.allows(step.If) {
			outputs, failed := s.runStep(step)
			for name, value := range outputs {
				s.values["steps."+step.ID+".outputs."+name] = value
			}
			s.failed = s.failed || failed
		}
		s.steps[step.ID] = true
	}
	return s.failed
}

func (s *scope) runStep(step step) (outputs map[string]string, failed bool) {
	switch action, _, _ := strings.Cut(step.Uses, "@"); action {
	case "":
		return s.runScript(step)
	case "tfstrata/tfstrata":
		return s.runAction(s.expandAll(step.With))
	default:
		return s.standIn(action, s.expandAll(step.With)), false
	}
}

func (j *job) runAction(with map[string]string) (outputs map[string]string, failed bool) {
	var action struct {
		Inputs  map[string]struct{ Default string }
		Outputs map[string]struct{ Value string }
		Runs    struct{ Steps []step }
	}
	j.must(yaml.Unmarshal([]byte(j.read(filepath.Join(j.Action, "action.yml"))), &action))
	inside := j.newScope()
	for name, input := range action.Inputs {
		inside.values["inputs."+name] = inside.expand(input.Default)
	}
	for name, value := range with {
		if _, known := action.Inputs[name]; !known {
			j.t.Fatalf("the action has no input %s", name)
		}
		inside.values["inputs."+name] = value
	}
	if slices.ContainsFunc(action.Runs.Steps, func(s step) bool { return s.Run != "" && s.Shell != "bash" }) {
		j.t.Fatal("a script of a composite action has to name its shell")
	}
	failed, j.Outputs = inside.runSteps(action.Runs.Steps), map[string]string{}
	for name, output := range action.Outputs {
		j.Outputs[name] = inside.expand(output.Value)
	}
	return j.Outputs, failed
}

func (s *scope) runScript(step step) (outputs map[string]string, failed bool) {
	if embedded.MatchString(step.Run) {
		s.t.Fatalf("an expression is pasted into a script, where its value would run as code:\n%s", step.Run)
	}
	files := s.t.TempDir()
	cmd := exec.CommandContext(s.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir = filepath.Join(s.Workspace, s.expand(step.WorkingDirectory))
	cmd.Env = append(slices.Clone(s.Env), "PATH="+strings.Join(s.path, ":"), "CI=true", "GITHUB_ACTIONS=true", "GITHUB_ACTION_PATH="+s.Action,
		"GITHUB_WORKSPACE="+s.Workspace, "RUNNER_TEMP="+s.temp, "RUNNER_OS="+s.contexts["runner.os"], "RUNNER_ARCH="+s.contexts["runner.arch"])
	for _, name := range []string{"GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"} {
		s.must(os.WriteFile(filepath.Join(files, name), nil, 0o600))
		cmd.Env = append(cmd.Env, name+"="+filepath.Join(files, name))
	}
	for _, variables := range []map[string]string{s.env, s.expandAll(step.Env)} {
		for name, value := range variables {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	log, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	s.Log += string(log)
	s.Summary += s.read(filepath.Join(files, "GITHUB_STEP_SUMMARY"))
	for folder := range strings.Lines(s.read(filepath.Join(files, "GITHUB_PATH"))) {
		s.addToPath(strings.TrimSuffix(folder, "\n"))
	}
	outputs = map[string]string{}
	for line := range strings.Lines(s.read(filepath.Join(files, "GITHUB_OUTPUT"))) {
		name, value, isPair := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		if !isPair {
			s.t.Errorf("a runner would refuse the output %q", line)
		}
		outputs[name] = value
	}
	return outputs, err != nil
}

func (j *job) addToPath(folder string) { j.path = slices.Insert(j.path, 0, folder) }
