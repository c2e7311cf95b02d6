package auditlog

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
)

// The kinds of client, besides [evidence.ViaTerraform].
const (
	viaConsole = "console"
	viaCLI     = "cli"
	viaSDK     = "sdk"
	viaService = "service"
)

// agents has a part of each client's user agent. The first that fits counts, as
// Pulumi names the provider that it is built on, and every tool names its SDK.
var agents = []struct{ part, via string }{
	{"pulumi", "pulumi"}, {"crossplane", "crossplane"},
	{"terraform-provider-", evidence.ViaTerraform}, {"terraform/", evidence.ViaTerraform}, {"opentofu", evidence.ViaTerraform},
	{"aws-cli/", viaCLI}, {"awspowershell", viaCLI}, {"gcloud/", viaCLI}, {"gsutil/", viaCLI},
	{"console", viaConsole}, {"signin.amazonaws.com", viaConsole}, {"mozilla/", viaConsole},
	{"cloudformation.amazonaws.com", "cloudformation"}, {".amazonaws.com", viaService},
	{"boto", viaSDK}, {"aws-sdk-", viaSDK}, {"google-api-", viaSDK},
}

// viaOfAgent returns one of a few fixed words, or "". The caller chooses the agent, so none of it is kept.
func viaOfAgent(agent string) string {
	agent = strings.ToLower(agent)
	// The console's own calls to some services name an SDK.
	if strings.Contains(agent, "aws-internal/") && !strings.Contains(agent, "console") {
		return ""
	}
	for _, known := range agents {
		if strings.Contains(agent, known.part) {
			return known.via
		}
	}
	return ""
}
