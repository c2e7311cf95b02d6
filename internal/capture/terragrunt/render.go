package terragrunt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// rendered is what is used of `terragrunt render --json`.
type rendered struct {
	Binary     string `json:"terraform_binary"`
	Dependency map[string]renderedDependency
	Generate   map[string]struct{ Path string }
	Exclude    struct {
		If      bool
		Actions []string
	}
	Terraform struct {
		Source     string
		BeforeHook map[string]json.RawMessage `json:"before_hook"`
		AfterHook  map[string]json.RawMessage `json:"after_hook"`
	}
}

type renderedDependency struct {
	Path     string         `json:"config_path"`
	Mocks    map[string]any `json:"mock_outputs"`
	Strategy string         `json:"mock_outputs_merge_strategy_with_state"`
	Enabled  *bool
	Skip     bool
}

// excluded reports whether `run --all -- plan` leaves the unit out.
func (r *rendered) excluded() bool {
	return r.Exclude.If && slices.ContainsFunc(r.Exclude.Actions, func(action string) bool { return action == "plan" || strings.HasPrefix(action, "all") })
}

func (o *Open) render(ctx context.Context) error {
	p, err := o.launch(ctx, o.mirror(o.unit.Dir), o.env(), "render", "--json")
	if err != nil {
		return err
	}
	defer p.end()
	if _, err := p.serve(ctx, o.answerer(ctx)); err != nil {
		return cmp.Or(o.failed, err)
	}
	// The output of run_cmd may come first.
	lines := bytes.Split(bytes.TrimSpace(p.stdout.Bytes()), []byte("\n"))
	last := lines[len(lines)-1]
	decoder := json.NewDecoder(bytes.NewReader(last[max(0, bytes.Index(last, []byte(`{"dependencies"`))):]))
	decoder.UseNumber()
	if decoder.Decode(&o.rendered) != nil {
		return errors.New("`terragrunt render --json` printed no configuration: check that it works in the unit's folder")
	}
	return nil
}
