package facts

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state"
)

// machines returns a state with count instances in each of two module instances. Each has a
// size of "small" or "large" by its module, but for the instance [7] of the first.
func machines(count int) []byte {
	var resources []string
	for _, size := range []string{"small", "large"} {
		var instances []string
		for i := range count {
			actual := size
			if i == 7 && size == "small" {
				actual = "tiny"
			}
			instances = append(instances, fmt.Sprintf(`{"index_key": %d, "attributes": {"id": "%s-%[1]d", "name": "web-%[1]d", "size": %[3]q, "user_data": %q}}`,
				i, size, actual, strings.Repeat("echo the same on each; ", 50)))
		}
		resources = append(resources, fmt.Sprintf(`{"module": "module.m[\"%s\"]", "mode": "managed", "type": "aws_instance", "name": "web",
			"provider": "provider[\"registry.terraform.io/hashicorp/aws\"]", "instances": [%s]}`, size, strings.Join(instances, ",")))
	}
	return []byte(`{"version": 4, "resources": [` + strings.Join(resources, ",") + "]}")
}

func codeOfMachines(t testing.TB, count int) *config.Tree {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.tf":   "module \"m\" {\n source = \"./m\"\n for_each = toset([\"small\", \"large\"])\n size = each.key\n}\n",
		"m/main.tf": fmt.Sprintf("variable \"size\" {}\nresource \"aws_instance\" \"web\" {\n count = %d\n size = var.size\n name = \"web-${count.index}\"\n}\n", count),
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	code, err := config.Load(config.Dir(dir, ""), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func packedFacts(t testing.TB, code *config.Tree, text []byte) *Facts {
	stack := &evidence.Stack{Code: code}
	var err error
	if stack.State, err = state.Read(bytes.NewReader(text), stack.PackAttributes(state.ReadOptions{})); err != nil {
		t.Fatal(err)
	}
	return New(stack, redact.New())
}

func TestEachInstanceIsPredictedWithItsOwnValues(t *testing.T) {
	f := packedFacts(t, codeOfMachines(t, 101), machines(100))
	var got []string
	for _, ch := range f.Changes().All {
		if ch.Action != planjson.NoOp {
			got = append(got, fmt.Sprint(ch, " ", ch.Action, " ", ch.Before["size"], " ", ch.After["size"], " ", ch.After["name"]))
		}
	}
	want := []string{
		`module.m["large"].aws_instance.web[100] create <nil> large web-100`,
		`module.m["small"].aws_instance.web[7] update tiny small web-7`,
		`module.m["small"].aws_instance.web[100] create <nil> small web-100`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func heap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// The attributes of each object here are 1,200 bytes as text.
func TestAnObjectThatStaysTakesLittleMemory(t *testing.T) {
	const count = 5000
	code, text := codeOfMachines(t, count), machines(count)
	before := heap()
	f := packedFacts(t, code, text)
	for _, ch := range f.Changes().All {
		if got, want := f.Recorded(ch)["name"], fmt.Sprint("web-", ch.Address.Key.Index()); got != want {
			t.Fatalf("%s has the name %v", ch, got)
		}
	}
	if each := (heap() - before) / (2 * count); each > 1200 {
		t.Errorf("each object takes %d bytes", each)
	}
	runtime.KeepAlive(f)
	runtime.KeepAlive(text)
}

func BenchmarkPredict(b *testing.B) {
	code, text := codeOfMachines(b, 5000), machines(5000)
	b.ReportAllocs()
	for b.Loop() {
		packedFacts(b, code, text).Changes()
	}
}
