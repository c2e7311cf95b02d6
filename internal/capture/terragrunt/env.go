package terragrunt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/childenv"
)

// overruled matches the settings of Terragrunt that write, run other units or get past the
// relay. Other names pass, since repositories use the prefix for variables of their own.
var overruled = regexp.MustCompile(`^(TG|TERRAGRUNT)_(ALL|GRAPH(_ROOT)?|FILTER.*|QUEUE_.*|CONFIG|WORKING_DIR|DOWNLOAD(_DIR)?|TF_?PATH|` +
	`BACKEND_(REQUIRE_)?BOOTSTRAP|FAIL_ON_STATE_BUCKET_CREATION|(NO_)?AUTO_INIT|(INPUTS_)?DEBUG|(JSON_)?OUT(_DIR)?|WRITE|RENDER_.*|REPORT_.*FILE|` +
	`PROVIDER_CACHE.*|(DEPENDENCY_FETCH|FETCH_DEPENDENCY)_OUTPUT_FROM_STATE|EXPERIMENT_MODE|(EXPERIMENTAL_)?ENGINE.*|LOG_.*|TELEMETRY_.*)=`)

// bypasses are the experiments with which Terragrunt does without the binary that it is given.
var bypasses = []string{"iac-engine", "dependency-fetch-output-from-state"}

// inherited returns what Terragrunt gets of the user's environment.
func inherited(env []string) []string {
	kept := slices.DeleteFunc(childenv.Inherited(env), overruled.MatchString)
	for i, entry := range kept {
		if names, ok := strings.CutPrefix(entry, "TG_EXPERIMENT="); ok {
			safe := slices.DeleteFunc(strings.Split(names, ","), func(name string) bool { return slices.Contains(bypasses, strings.TrimSpace(name)) })
			kept[i] = "TG_EXPERIMENT=" + strings.Join(safe, ",")
		}
	}
	return slices.DeleteFunc(kept, func(entry string) bool { return entry == "TG_EXPERIMENT=" })
}
