package integrity_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/integrity"
)

const aws = `provider["registry.terraform.io/hashicorp/aws"]`

// resource writes a managed resource. Each instance is the inside of a JSON object.
func resource(module, provider, address string, instances ...string) string {
	typeName, name, _ := strings.Cut(address, ".")
	return fmt.Sprintf(`{"module": %q, "mode": "managed", "type": %q, "name": %q, "provider": %q, "instances": [{%s}]}`,
		module, typeName, name, provider, strings.Join(instances, "}, {"))
}

func root(address string, instances ...string) string {
	return resource("", aws, address, instances...)
}

func after(addresses ...string) string {
	return `"dependencies": ["` + strings.Join(addresses, `", "`) + `"]`
}

func with(attributes string) string { return `"attributes": {` + attributes + `}` }

func TestCheck(t *testing.T) {
	const global = `"id": "app", "arn": "arn:aws:iam::1:role/app"`
	for name, c := range map[string]struct{ resources, want []string }{
		"sound": {[]string{root("t.a", `"index_key": 0`, `"index_key": 1`), root("t.b", after("t.a", "data.t.gone"))}, nil},
		"one address in two entries": {
			[]string{root("t.a", with(`"id": "1"`)), root("t.b", ""), root("t.a", with(`"id": "1"`))}, []string{"duplicate-address t.a"},
		},
		"mixed keys": {
			[]string{root("t.a", `"index_key": 0`, `"index_key": 1`, `"index_key": "x"`)}, []string{`mixed-keys t.a[0] t.a["x"]`},
		},
		"a deposed object keeps its key and id": {
			[]string{root("t.a", `"index_key": 0, `+with(`"id": "1"`), `"deposed": "00ff", "status": "tainted", `+with(`"id": "1"`))},
			[]string{"deposed-object t.a"},
		},
		"dangling and self": {
			[]string{root("t.a", `"index_key": 0, `+after("t.gone"), `"index_key": 1, `+after("t.a"))},
			[]string{"dangling-dependency t.a[0]", "self-dependency t.a[1]"},
		},
		"two cycles, with what leads in and out": {
			[]string{
				root("t.a", after("t.b", "t.out")), root("t.b", after("t.a")), root("t.c", after("t.d")), root("t.d", after("t.c")),
				root("t.in", after("t.a", "t.c")), root("t.out", ""),
			},
			[]string{"dependency-cycle t.a t.b", "dependency-cycle t.c t.d"},
		},
		"instances of a module do not wait for each other": {
			[]string{
				resource("module.m[0]", aws, "t.a", after("module.m.t.b")), resource("module.m[0]", aws, "t.b", ""),
				resource("module.m[1]", aws, "t.a", ""), resource("module.m[1]", aws, "t.b", after("module.m.t.a")),
			}, nil,
		},
		"legacy providers": {
			[]string{resource("", "provider.aws", "t.a", ""), resource("", "provider.aws.west", "t.b", ""), resource("", `provider["registry.terraform.io/-/null"]`, "t.c", "")},
			[]string{"legacy-provider t.a t.b", "legacy-provider t.c"},
		},
		"one object, whatever else differs": {
			[]string{root("t.a", with(`"tags": {"id": "x"}, "id": "i-1", "subnet_id": "s-1"`)), root("t.b", with(`"id": "i-1", "subnet_id": "s-2"`))},
			[]string{"duplicate-object t.a t.b"},
		},
		"one ARN under two configurations": {
			[]string{root("t.a", with(global)), resource("", aws+".west", "t.b", with(global))}, []string{"duplicate-object t.a t.b"},
		},
		"one id, but not one object": {
			[]string{
				root("bucket.a", with(`"id": "x"`)), root("policy.a", with(`"id": "x"`)), resource("", aws+".west", "bucket.b", with(`"id": "x"`)),
				root("key.a", with(`"id": "x", "region": "r1"`)), root("key.b", with(`"id": "x", "region": "r2"`)),
				root("grant.a", with(`"id": "x", "statement_id": "x", "function_name": "f"`)), root("grant.b", with(`"id": "x", "statement_id": "x", "function_name": "g"`)),
				root("target.a", with(`"id": "x", "arn": "arn:bus"`)), root("target.b", with(`"id": "y", "arn": "arn:bus"`)),
				resource("", `provider["registry.terraform.io/hashicorp/random"]`, "random_password.a", `"index_key": 0, `+with(`"id": "none"`), `"index_key": 1, `+with(`"id": "none"`)),
			}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var identities []integrity.Identity
			text := `{"version": 4, "serial": 1, "lineage": "l", "resources": [` + strings.Join(c.resources, ",") + `]}`
			s, err := state.Read(strings.NewReader(text), state.ReadOptions{
				Visit: func(o *state.Object) { identities = append(identities, integrity.Identify(o)) },
			})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, problem := range integrity.Check(s, identities) {
				line := string(problem.Kind)
				for _, object := range problem.Objects {
					line += " " + object.Address.String()
				}
				got = append(got, line)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
