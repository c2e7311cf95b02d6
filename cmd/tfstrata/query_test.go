package main

import (
	"path/filepath"
	"strings"
	"testing"
)

// The copy comes before the mark, and the schema alone knows of the other secret.
var queriedState = snapshotText(1, "l",
	storedResource("copy", `{"attributes": {"url": "https://x/CANARY-marked", "n": 123456789012345678901, "f": 0.10000000000000000001,
		"tags": {"Name": "a", "ApiToken": "CANARY", "CANARY-marked": "b"}, "pem": "-----BEGIN PRIVATE KEY-----\nCANARY",
		"doc": "{\"port\":1,\"password\":\"CANARY\"}", "packed": "Q0FOQVJZLW1hcmtlZA=="}}`),
	storedResource("marked", `{"attributes": {"input": {"value": {"pin": "CANARY-marked", "user": "me"}, "type": ["map", "string"]}},
		"sensitive_attributes": [[{"type": "get_attr", "value": "input"}, {"type": "get_attr", "value": "pin"}]]}`))

func TestQueryRedactsBeforeTheExpressionRuns(t *testing.T) {
	t.Parallel()
	for expression, want := range map[string]string{
		`.[1].attributes`:                           `{"input":{"pin":"(sensitive)","user":"me"}}`,
		`.[0].attributes | [.url, .pem, .packed]`:   `["(sensitive)","(sensitive)","(sensitive)"]`,
		`.[0].attributes.tags`:                      `{"(sensitive)":"(sensitive)","ApiToken":"(sensitive)","Name":"a"}`,
		`.[0].attributes.doc | fromjson`:            `{"password":"(sensitive)","port":1}`,
		`.[0].attributes | [.n, .n + 1, .f]`:        `[123456789012345678901,123456789012345678902,0.10000000000000000001]`,
		`tojson | ascii_downcase | test("canary")`:  `false`,
		`map(select(.name == "marked") | .address)`: `["aws_vpc.marked"]`,
	} {
		wantEqual(t, expression, execute(t, nil, queriedState, "query", expression, "-").exits(0).stdout, want+"\n")
	}
	wantEqual(t, "revealed", execute(t, nil, queriedState, "query", "--reveal", "-r", ".[1].attributes.input.pin", "-").exits(0).stdout, "CANARY-marked\n")
}

func TestQueryErrorsNeverLeak(t *testing.T) {
	t.Parallel()
	const failing = ".[1].attributes.input.pin | error"
	execute(t, nil, queriedState, "query", failing, "-").exits(1).complains("(sensitive)")
	if out := execute(t, nil, queriedState, "query", "--reveal", failing, "-").exits(1); strings.Contains(out.stderr, "CANARY") {
		t.Error(out.stderr)
	}
	execute(t, nil, queriedState, "query", ".[", "-").exits(1).complains("not valid")
	wantEqual(t, "nothing from a damaged state", execute(t, nil, queriedState[:600], "query", ".[]", "-").exits(1).stdout, "")
}

func TestQueryTakesASchemaAndAPlan(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{
		"state": snapshotText(1, "l", storedResource("a", `{"attributes": {"copy": "CANARY-declared", "seed": "CANARY-declared"}}`)),
		"schema": `{"format_version": "1.0", "provider_schemas": {"p": {"resource_schemas": {"aws_vpc":
			{"block": {"attributes": {"seed": {"type": "string", "sensitive": true}}}}}}}}`,
	})
	out := offline(t, "query", ".[].attributes", filepath.Join(dir, "state"), "--schema", filepath.Join(dir, "schema")).exits(0)
	wantEqual(t, "by schema", out.stdout, `{"copy":"(sensitive)","seed":"(sensitive)"}`+"\n")
	out = offline(t, "query", `.[] | select(.name == "database").attributes.password`, filepath.Join(demoFolder, "capture", "plan.json")).exits(0)
	wantEqual(t, "in a plan", out.stdout, `"(sensitive)"`+"\n")
}
