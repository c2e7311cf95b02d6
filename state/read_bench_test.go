package state_test

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/state"
)

// shape describes a generated state, which is indented as Terraform indents it.
type shape struct {
	resources, instances, attributes int
	// dependsOn returns the range of resources that one depends on.
	dependsOn func(resource int) (from, to int)
}

func lastThree(resource int) (from, to int)  { return max(resource-3, 0), resource }
func allEarlier(resource int) (from, to int) { return 0, resource }

func (s shape) generate() []byte {
	var b bytes.Buffer
	b.WriteString(`{"version": 4, "terraform_version": "1.15.5", "serial": 1, "lineage": "l", "resources": [`)
	for resource := range s.resources {
		var dependencies []string
		for from, to := s.dependsOn(resource); from < to; from++ {
			dependencies = append(dependencies, fmt.Sprintf("\n            \"module.m%d.aws_instance.r%d\"", from/50, from))
		}
		fmt.Fprintf(&b, resourceStart, resource/50, resource)
		for index := range s.instances {
			fmt.Fprintf(&b, instanceStart, index)
			for i := range s.attributes {
				fmt.Fprintf(&b, "            \"attribute_%d\": \"value-%08d-%08d\",\n", i, resource, index)
			}
			fmt.Fprintf(&b, instanceEnd, strings.Join(dependencies, ","))
		}
		b.Truncate(b.Len() - 1)
		b.WriteString("\n      ]\n    },")
	}
	b.Truncate(b.Len() - 1)
	b.WriteString("\n  ]\n}\n")
	return b.Bytes()
}

const (
	resourceStart = `
    {
      "module": "module.m%d",
      "mode": "managed",
      "type": "aws_instance",
      "name": "r%d",
      "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]",
      "instances": [`
	instanceStart = `
        {
          "index_key": %d,
          "schema_version": 1,
          "attributes": {
`
	instanceEnd = `            "tags": {
              "Owner": "team"
            }
          },
          "sensitive_attributes": [],
          "private": "bnVsbA==",
          "dependencies": [%s
          ]
        },`
)

func BenchmarkRead(b *testing.B) {
	typical := shape{10_000, 10, 28, lastThree}
	for _, c := range []struct {
		name  string
		shape shape
		opts  state.ReadOptions
	}{
		{"typical", typical, state.ReadOptions{}},
		{"visit", typical, state.ReadOptions{Visit: func(*state.Object) {}}},
		{"digest", typical, state.ReadOptions{Digest: true}},
		{"singles", shape{100_000, 1, 24, lastThree}, state.ReadOptions{}},
		{"one-resource", shape{1, 100_000, 30, lastThree}, state.ReadOptions{}},
		{"chain", shape{3000, 1, 1, allEarlier}, state.ReadOptions{}},
	} {
		b.Run(c.name, func(b *testing.B) {
			text := c.shape.generate()
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := state.Read(bytes.NewReader(text), c.opts); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestVisitKeepsMemoryFlat(t *testing.T) {
	text := shape{1, 3000, 200, lastThree}.generate()
	var before, after runtime.MemStats
	visited := 0
	runtime.ReadMemStats(&before)
	_, err := state.Read(bytes.NewReader(text), state.ReadOptions{Visit: func(o *state.Object) {
		if o.Address.Key.Index() == visited && bytes.Contains(o.Attributes, fmt.Appendf(nil, "-%08d\"", visited)) {
			visited++
		}
	}})
	runtime.ReadMemStats(&after)
	if err != nil || visited != 3000 {
		t.Fatalf("visited %d objects with their own attributes: %v", visited, err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > uint64(len(text)/3) {
		t.Errorf("allocated %d bytes for a file of %d", allocated, len(text))
	}
}
