package terraform

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
)

// plainSetting matches the names of the backend settings that hold no secret.
var plainSetting = regexp.MustCompile(`^(bucket|key|prefix|region|profile|encrypt|kms_key_id|dynamodb_table|workspace_key_prefix|endpoints?|` +
	`storage_account_name|container_name|resource_group_name|(tenant|client|subscription)_id|hostname|organization|username|(un)?lock_method|(use|skip)_\w+)$`)

// gitLabAddress matches an address that is known to hold none.
var gitLabAddress = regexp.MustCompile(`^https?://[^?]+/api/v4/projects/[^?]+$`)

// Invocation says how the user runs Terraform on the session's workspace. It starts no process.
func (s *Session) Invocation() evidence.Invocation {
	run := evidence.Invocation{Program: terraform.command, Initialised: s.looksInitialised(), Reconfigure: readStub(s.stackData).Type != ""}
	if s.Tofu() {
		run.Program = openTofu.command
	}
	if workspace := s.Workspace(); workspace != defaultWorkspace || selectedWorkspace(s.stackData) != defaultWorkspace || s.env["TF_WORKSPACE"] != "" {
		run.Workspace = workspace
	}
	run.Flags = BackendFlags(s.args.backendConfig)
	return run
}

// BackendFlags withholds those of some -backend-config arguments that may be secrets.
func BackendFlags(items []string) (flags []evidence.Flag) {
	for _, item := range items {
		name, text, isSetting := strings.Cut(item, "=")
		isPlain := !strings.Contains(text, "@") && (plainSetting.MatchString(name) || strings.HasSuffix(name, "address") && gitLabAddress.MatchString(text))
		flags = append(flags, flagOf("backend-config", item, isPlain || !isSetting))
	}
	return flags
}

// VarFlags withholds each value that is not a part of a text which is printed anyway.
func (s *Session) VarFlags(printed string) (flags []evidence.Flag) {
	for _, arg := range slices.Concat(s.args.initVars, s.args.vars) {
		if _, text, _ := strings.Cut(arg.Assignment, "="); arg.File == "" {
			flags = append(flags, flagOf("var", arg.Assignment, strings.Contains(printed, text)))
		} else {
			flags = append(flags, flagOf("var-file", arg.File, true))
		}
	}
	return flags
}

func flagOf(flag, value string, isPlain bool) evidence.Flag {
	if isPlain {
		return evidence.Flag{Name: flag, Value: value}
	}
	name, _, _ := strings.Cut(value, "=")
	return evidence.Flag{Name: flag, Withheld: name}
}
