package childenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func entries(names string) (environ []string) {
	for name := range strings.FieldsSeq(names) {
		environ = append(environ, name+"=/home/user/own")
	}
	return environ
}

func TestCredentialsProxiesAndInputsPass(t *testing.T) {
	environ := entries(`PATH HOME HTTPS_PROXY no_proxy SSL_CERT_FILE AWS_PROFILE AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS KUBECONFIG
		GITHUB_TOKEN GITHUB_ENVIRONMENT ACTIONS_ID_TOKEN_REQUEST_URL BASH_ENV TF_TOKEN_app_terraform_io TF_CLI_CONFIG_FILE TF_VAR_app_log_path
		SSH_AUTH_SOCK GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS GIT_USERNAME GIT_PASSWORD GIT_SSL_CAINFO GIT_EXEC_PATH
		GIT_CONFIG_GLOBAL GIT_CONFIG_COUNT GIT_CONFIG_KEY_0 GIT_CONFIG_VALUE_0 GIT_CONFIG_PARAMETERS`)
	if got := Inherited(environ); !slices.Equal(got, environ) {
		t.Errorf("got %v", got)
	}
}

func TestWhatAChildWritesToDoesNotPass(t *testing.T) {
	const redirected = "GITHUB_OUTPUT GITHUB_ENV GITHUB_STEP_SUMMARY BUILDKITE_ENV_FILE OCI_GO_SDK_LOG_FILE ANSIBLE_LOG_PATH GOVMOMI_DEBUG_PATH"
	environ := entries(redirected + " GIT_DIR Git_Index_File GIT_TRACE2_EVENT TF_LOG TF_LOG_PATH TF_PLUGIN_CACHE_DIR TF_CLI_ARGS_init SSLKEYLOGFILE " + Webhook + " " + PublishToken)
	if got := Inherited(environ); len(got) > 0 {
		t.Errorf("inherited %v", got)
	}
	dir := t.TempDir()
	standIns, err := StandIns(environ, dir)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range standIns {
		name, path, _ := strings.Cut(entry, "=")
		names = append(names, name)
		if _, err := os.Stat(path); err != nil || path != dir && filepath.Dir(path) != dir {
			t.Errorf("%s: %v", entry, err)
		}
	}
	if got := strings.Join(names, " "); got != redirected {
		t.Errorf("there are stand-ins for %s", got)
	}
}

// Git lists the variables that belong to one repository. Those that stay carry
// settings, such as a credential helper given with -c.
func TestNoVariableOfARepositoryPasses(t *testing.T) {
	list, err := exec.Command("git", "rev-parse", "--local-env-vars").Output()
	if err != nil {
		t.Skip("git is not installed")
	}
	settings := entries("GIT_CONFIG_PARAMETERS GIT_CONFIG_COUNT GIT_NO_REPLACE_OBJECTS GIT_REPLACE_REF_BASE")
	for _, entry := range Inherited(entries(string(list))) {
		if !slices.Contains(settings, entry) {
			t.Errorf("%s passes", entry)
		}
	}
}
