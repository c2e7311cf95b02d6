package main

import (
	"fmt"
	"maps"
	"testing"
)

func TestQuerySearchesEveryState(t *testing.T) {
	t.Parallel()
	stack := func(name, instance string) map[string]string {
		return map[string]string{name + "/main.tf": `resource "acme_db" "main" {}`, name + "/terraform.tfstate": fmt.Sprintf(
			`{"version":4,"serial":1,"lineage":%q,"resources":[{"mode":"managed","type":"acme_db","name":"main","provider":"provider[\"example.com/acme/acme\"]","instances":[%s]}]}`, name, instance)}
	}
	files := stack("a", `{"attributes":{"id":"db-1","password":"CANARY-a-password"},"identity":{"arn":"arn:db-1","copy":"CANARY-a-password"}}`)
	maps.Copy(files, stack("b", `{"attributes":{"id":"db-2"}}`))
	query := func(expression string, flags ...string) outcome {
		dir := folderOf(t, files)
		return within(dir, offline(t, append([]string{"query", "-r", expression, dir, "-R"}, flags...)...))
	}
	const owner = `.[] | select(.attributes.id == "db-2") | .stack`
	wantEqual(t, "the owner", query(owner).exits(0).stdout, "b\n")
	wantEqual(t, "one list", query("length").exits(0).stdout, "2\n")
	wantEqual(t, "identities", query(`.[] | "\(.stack) \(.identity.arn)"`).exits(0).stdout, "a arn:db-1\nb null\n")
	query(".").exits(0).shows(`"arn":"arn:db-1"`) // and no secret

	files["a/terraform.tfstate"] = `{"version":4,"resources":[`
	wantEqual(t, "beside a damaged state", query(owner).exits(1).complains("a").stdout, "b\n")
}
