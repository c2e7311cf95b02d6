package main

import (
	"encoding/json"
	"fmt"
	"iter"
	"strings"
)

const providers = "terraform {\n  required_providers {\n    fixture = { source = \"example.com/tfstrata/fixture\" }\n  }\n}\n"

// fixtureStack writes an initialised stack of fixture objects as an apply would
// leave it, which is far quicker than applying. The real objects get another
// size if they are to have drifted, and the code another label to be renamed.
func (b *bench) fixtureStack(dir string, objects, actualSize int, label string) {
	const perBlock = 10
	var code strings.Builder
	b.writeState(dir+"/terraform.tfstate", 1, func(yield func(resource, iter.Seq[instance]) bool) {
		for n := range objects / perBlock {
			fmt.Fprintf(&code, "resource \"fixture_object\" \"%s%d\" {\n  count = %d\n  name = \"%s-%[2]d-${count.index}\"\n  size = 1\n"+
				"  password = \"secret-of-%[2]d-${count.index}\"\n  tags = { Team = \"platform\" }\n}\n", label, n, perBlock, dir)
			r := resource{Mode: "managed", Type: "fixture_object", Name: fmt.Sprint("r", n), Provider: `provider["example.com/tfstrata/fixture"]`}
			yield(r, func(yield func(instance) bool) {
				for key := range perBlock {
					name := fmt.Sprintf("%s-%d-%d", dir, n, key)
					object := func(size int) map[string]any {
						return map[string]any{
							"id": "obj-" + name, "name": name, "size": size, "password": fmt.Sprintf("secret-of-%d-%d", n, key), "tier": "standard",
							"tags": map[string]any{"Team": "platform"}, "revision": 1, "members": []any{}, "disk": []any{},
						}
					}
					text, err := json.Marshal(object(actualSize))
					check(err)
					b.write("cloud/obj-"+name+".json", string(text))
					yield(instance{Key: &key, Attributes: object(1)})
				}
			})
		}
	})
	if code.Len() > 0 {
		b.write(dir+"/main.tf", providers+code.String())
		b.once(dir, "terraform init")
	}
}

func (b *bench) liveStack() {
	b.fixtureStack("clean", 1000, 1, "r")
	// The difference is near that between two runs of one command.
	patient := *b
	patient.runs = 2*b.runs + 1
	patient.against(fmt.Sprint("A clean, initialised stack of 1,000 resources, median of ", patient.runs), "clean",
		"terraform plan -detailed-exitcode", "terraform plan -refresh-only -out=plan && terraform show -json plan", "tfstrata drift")
}

func (b *bench) fleet() {
	b.fixtureStack("clone", 10, 1, "r")
	b.once(".", `rm -rf clones && for n in $(seq 50); do mkdir -p clones/$n && cp clone/main.tf clone/terraform.tfstate clone/.terraform.lock.hcl clones/$n; done`)
	b.against("50 fresh clones", "clones",
		`for d in *; do (cd $d && terraform init && terraform plan -refresh-only -out=p && terraform show -json p && rm -r .terraform p) || exit; done`,
		"tfstrata drift --recursive")
}
