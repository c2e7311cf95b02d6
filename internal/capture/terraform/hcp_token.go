package terraform

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
)

// hostToken finds a host's token where Terraform does: in the environment, the
// CLI configuration, or the credentials helper.
func (s *Session) hostToken(ctx context.Context, config cliBlocks, hostname string) (string, error) {
	token := cmp.Or(s.env.hostToken(hostname), config.within("credentials", hostname).text("token"))
	for _, helpers := range config.within("credentials_helper") {
		for _, name := range slices.Sorted(maps.Keys(helpers)) {
			if token == "" {
				token = s.helperToken(ctx, name, append(config.within("credentials_helper", name).texts("args"), "get", hostname))
			}
		}
	}
	if token == "" {
		return "", &Error{Cause: "there is no token for " + hostname, Fix: fixToken(hostname)}
	}
	return token, nil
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

func fixToken(hostname string) string {
	variable := tokenPrefix + strings.NewReplacer("-", "__", ".", "_").Replace(hostname)
	return fmt.Sprintf("Run `terraform login %s`, or set %s to a user or team token.", hostname, variable)
}

// helperToken returns "" if the helper is missing, fails or has no token.
func (s *Session) helperToken(ctx context.Context, name string, args []string) string {
	program := "terraform-credentials-" + name + "*"
	found := slices.Concat(
		s.env.find("HOME", ".terraform.d/plugins/"+program, ".terraform.d/plugins/*/"+program),
		s.env.find("APPDATA", "terraform.d/plugins/"+program, "terraform.d/plugins/*/"+program),
	)
	if len(found) == 0 {
		return ""
	}
	helper := exec.CommandContext(ctx, found[len(found)-1], args...)
	helper.Env, helper.WaitDelay = append(s.inherited.entries(), markerVariable+"="+s.marker), patience
	var credentials struct {
		Token string `json:"token"`
	}
	if output, err := helper.Output(); err != nil || json.Unmarshal(output, &credentials) != nil {
		return ""
	}
	return credentials.Token
}
