package terraform

import (
	"context"
	"encoding/json"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/childenv"
	"github.com/tfstrata/tfstrata/internal/sys/descendants"
)

// helperToken returns the first token that a credentials helper has for a host, or "".
func (s *Session) helperToken(ctx context.Context, config cliBlocks, hostname string) string {
	for _, helpers := range config.within("credentials_helper") {
		for _, name := range slices.Sorted(maps.Keys(helpers)) {
			token := s.runHelper(ctx, name, append(config.within("credentials_helper", name).texts("args"), "get", hostname))
			if token != "" {
				return token
			}
		}
	}
	return ""
}

const tokenPrefix = "TF_TOKEN_"

func (e environment) hostToken(hostname string) string {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		host, ok := strings.CutPrefix(name, tokenPrefix)
		if ok && strings.EqualFold(strings.NewReplacer("__", "-", "_", ".").Replace(host), hostname) {
			return e[name]
		}
	}
	return ""
}

// runHelper returns "" if the helper is missing, fails or has no token.
func (s *Session) runHelper(ctx context.Context, name string, args []string) string {
	program := "terraform-credentials-" + name + "*"
	found := slices.Concat(
		s.env.find("HOME", ".terraform.d/plugins/"+program, ".terraform.d/plugins/*/"+program),
		s.env.find("APPDATA", "terraform.d/plugins/"+program, "terraform.d/plugins/*/"+program),
	)
	if len(found) == 0 {
		return ""
	}
	helper := exec.CommandContext(ctx, found[len(found)-1], args...)
	helper.Env, helper.WaitDelay = append(childenv.Inherited(s.env.entries()), descendants.Variable+"="+s.marker), signalInterval
	var credentials struct {
		Token string `json:"token"`
	}
	output, err := helper.Output()
	if err != nil || json.Unmarshal(output, &credentials) != nil {
		return ""
	}
	return credentials.Token
}
