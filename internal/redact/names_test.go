package redact

import "testing"

func TestOnlyAFlagIsExcusedForTurningAPasswordOff(t *testing.T) {
	for _, name := range []string{"proxy_password", "proxyPassword", "proxy_pass", "no_password", "passwds"} {
		if !New().holdsSecret("", map[string]any{name: "CANARY"}) {
			t.Errorf("the value of %s would print", name)
		}
	}
	if text := "run --proxy-password CANARY"; !New().holdsSecret("", text) {
		t.Errorf("%q would print", text)
	}
	for _, text := range []string{"psql --no-password shop", "location / {\n  proxy_pass http://app:8080;\n}\n"} {
		if New().holdsSecret("", text) {
			t.Errorf("%q would be withheld", text)
		}
	}
}
