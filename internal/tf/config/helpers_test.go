package config_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

type files = map[string]string

func memory(code files) config.Memory {
	m := config.Memory{}
	for name, text := range code {
		m[name] = []byte(text)
	}
	return m
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(code files) *config.Tree { return must(config.Load(memory(code), config.Options{})) }

func loadStack(stack *tftest.Stack, bin tftest.Binary) *config.Tree {
	return must(config.Load(config.Dir(stack.Dir, ""), config.Options{Tofu: bin.Name == "tofu"}))
}

func resource(text string) addr.Resource { return must(addr.ParseResource(text)) }
func instance(text string) addr.Instance { return must(addr.ParseInstance(text)) }
func path(text string) addr.Path         { return must(addr.ParsePath(text)) }

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func decode[T any](text string) (value T) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	return must(value, err)
}

// change is an entry of resource_changes.
type change struct {
	Address  string
	Previous string `json:"previous_address"`
	Change   struct {
		Actions []string
		After   map[string]any
	}
}

func plan(stack *tftest.Stack, args ...string) []change {
	stack.Run("init", "-input=false")
	stack.Run(append([]string{"plan", "-input=false", "-out=plan.bin"}, args...)...)
	return decode[struct {
		Changes []change `json:"resource_changes"`
	}](stack.Run("show", "-json", "plan.bin")).Changes
}

// objects declares terraform_data resources, each given as "name" or "name: body".
func objects(specs ...string) string {
	var code strings.Builder
	for _, spec := range specs {
		name, body, _ := strings.Cut(spec, ":")
		code.WriteString(`resource "terraform_data" "` + name + "\" {\n" + body + "\n}\n")
	}
	return code.String()
}

// calls declares calls of one source, each given as "name" or "name: body".
func calls(source string, specs ...string) string {
	var code strings.Builder
	for _, spec := range specs {
		name, body, _ := strings.Cut(spec, ":")
		code.WriteString(`module "` + name + "\" {\nsource = \"" + source + "\"\n" + body + "\n}\n")
	}
	return code.String()
}

// expand writes out the resource type in "T.name".
func expand(text string) string { return strings.ReplaceAll(text, "T.", "terraform_data.") }

func newStack(t *testing.T, bin tftest.Binary, code files) *tftest.Stack {
	stack := tftest.NewStack(t, bin, nil)
	write(stack, code)
	return stack
}

func write(stack *tftest.Stack, code files) {
	for name, text := range code {
		stack.Write(name, expand(text))
	}
}
