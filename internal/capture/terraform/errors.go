package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/relpath"
)

// Error is a failure with its cause and its fix.
type Error struct {
	Op          string // the command that failed, such as "plan"; "" if none ran
	Cause       string
	Fix         string
	Diagnostics []Diagnostic // all of Terraform's errors; Cause holds the first few

	kind kind
	err  error // never holds Terraform's output, which quotes values
}

func (e *Error) Error() string {
	text := strings.TrimSuffix(e.Cause, ".") + ".\n" + e.Fix
	if e.Op == "" {
		return text
	}
	return e.Op + " failed: " + text
}

func (e *Error) Unwrap() error { return e.err }

// kind marks the failures that a session acts on.
type kind int

const (
	other kind = iota
	staleInit
	backendChanged
	lockConflict
	badVarFile
	noWorkspaces
)

func kindOf(err error) kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.kind
	}
	return other
}

const (
	fixWorkspace = "Choose an existing one with --workspace or TF_WORKSPACE."
	fixRerun     = "Correct that and try again; the same command in the stack's folder shows Terraform's full message."
	// shownDiagnostics and shownRunes keep a message readable.
	shownDiagnostics = 3
	shownRunes       = 500
)

var errClosed = fmt.Errorf("terraform session: %w", os.ErrClosed)

// symptom is a failure that a pattern recognises in Terraform's message.
type symptom struct {
	pattern    string
	kind       kind
	cause, fix string
}

// symptoms are tried in order, so the particular comes before the general.
var symptoms = []symptom{
	{`no value for required variable|variable .* is not set`, other,
		"a required variable has no value", "Set it with --var, --var-file or a TF_VAR_ environment variable."},
	{`value for undeclared variable|invalid value for (input )?variable|invalid -var option`, other,
		"a variable was given wrongly", "Check --var, --var-file and the TF_VAR_ environment variables against the code."},
	{`error acquiring the state lock|error locking state`, other,
		"the state is locked by another run", "Wait for it, raise --lock-timeout, or leave out --lock: reading needs no lock."},
	{`pq: relation .*states"? does not exist`, other,
		"the database has no state under this schema", "Check conn_str and schema_name, unless nothing has been applied yet."},
	{`workspaces not supported`, noWorkspaces, "this backend has only the default workspace", fixWorkspace},
	{`selected workspace .* does not exist|failed to select (a )?workspace|no existing workspaces`, other,
		"the workspace does not exist", fixWorkspace},
	{`missing workspace mapping strategy`, other,
		"the cloud block names no workspace, and TF_WORKSPACE does not reach Terraform through terraform-exec",
		"Add a workspaces block with a name or tags, or pass --offline with --state and --plan."},
	{`plan files? cannot be transferred|plan file was created by|unsupported plan file format|failed to read the given file as a state or plan`, other,
		"this binary cannot read the plan file", "Name the binary that made it with --binary, or give the output of its `show -json FILE`."},
	{`no configuration files`, other, "the folder holds no Terraform code", "Name the folder of a root module."},
	{`unsupported (terraform|opentofu) core version`, other,
		"the code's required_version rules out this binary", "Name one that it allows with --binary."},
	{`backend (configuration( block)? (has )?changed|initialization required)|(cloud|terraform|enterprise) initialization required|approval for state migration`, backendChanged,
		"the backend is not the one that was initialised", "Run init in the stack, or give the settings with --backend-config."},
	{`does not match configured version constraint`, lockConflict,
		"the code rules out a provider version in the lock file", "Run init -upgrade in the stack."},
	{`failed to (query available provider|install provider|resolve provider)|incompatible provider version|invalid provider registry host`, other,
		"a provider cannot be installed", "Check its source, version and lock file entry, and that its registry or mirror can be reached."},
	{`failed to download module|unreadable module directory|module not found|error accessing remote module registry`, other,
		"a module cannot be installed", "Check its source and version, and your access to it."},
	{`(terraform|tofu) init|unavailable provider|required plugins are not installed|missing or corrupted provider`, staleInit,
		"the stack is not fully initialised", "Run init in the stack."},
}

// accessSymptoms come after those. Their words are common, so they are looked for
// only outside the names that a message quotes, and where no line of code is to blame.
var accessSymptoms = []symptom{
	{`decrypt|encryption configuration|key provider`, other,
		"the state cannot be decrypted", "Supply the key as you would for a plan: through --var, TF_VAR_ or TF_ENCRYPTION."},
	{`(failed to|error|unable to) (load|get|refresh|read|retriev|inspect|configur|initializ)\w* (the |existing |remote )*(state|workspaces|(\w+ )?backend)|backend configuration|address (must be|argument is required)|required field is not set|required by the backend`, other,
		"the backend cannot be read", "Check that it can be reached, that its credentials are set, and any --backend-config."},
	{`credential|unauthori[sz]ed|access ?denied|expired ?token|required token`, other,
		"credentials are missing or were refused", "Log in or set the credentials as you would for a plan."},
}

var varFileSymptom = symptom{kind: badVarFile, cause: "a variable file is malformed or cannot be read", fix: "Correct the file."}

// failure explains a failed command from its diagnostics.
func (s *Session) failure(op string, diags []Diagnostic) *Error {
	found := s.diagnose(op, diags)
	if s.scrubber == nil {
		s.scrubber = s.newScrubber()
	}
	e := &Error{Op: op, Fix: found.fix, kind: found.kind}
	for _, d := range diags {
		d.Summary, d.Detail = s.scrubber.clean(d.Summary), s.scrubber.clean(d.Detail)
		d.File = s.stackRelative(d.File)
		if !slices.Contains(e.Diagnostics, d) {
			e.Diagnostics = append(e.Diagnostics, d)
		}
	}
	e.Cause = describe(found.cause, e.Diagnostics)
	return e
}

func (s *Session) diagnose(op string, diags []Diagnostic) symptom {
	if op == versionCommand {
		return symptom{cause: "the binary does not answer like Terraform or OpenTofu", fix: "Name one that does with --binary."}
	}
	var text, access strings.Builder
	for _, d := range diags {
		if s.aboutVarFile(d) {
			return varFileSymptom
		}
		// A diagnostic with an address is about a resource, not the backend or init.
		if d.Address != "" {
			continue
		}
		line := strings.ToLower(oneLine(d.Summary+" "+d.Detail)) + "\n"
		text.WriteString(line)
		if d.mayBeAboutAccess() {
			access.WriteString(quotedName.ReplaceAllString(line, "x"))
		}
	}
	return cmp.Or(firstIn(text.String(), symptoms), firstIn(access.String(), accessSymptoms), symptom{fix: fixRerun})
}

var quotedName = regexp.MustCompile(`"[\w.-]+"`)

// firstIn returns the first symptom that a text shows, or the zero one.
func firstIn(text string, candidates []symptom) symptom {
	for _, known := range candidates {
		if regexp.MustCompile(known.pattern).MatchString(text) {
			return known
		}
	}
	return symptom{}
}

func (s *Session) aboutVarFile(d Diagnostic) bool {
	return strings.Contains(d.Summary, "read variables file") || (d.File != "" && slices.Contains(s.varFiles(), under(s.dir, d.File)))
}

// stackRelative names a file as the user knows it, wherever Terraform ran.
func (s *Session) stackRelative(file string) string {
	if !filepath.IsAbs(file) {
		return file
	}
	if relpath.Within(s.scratch, file) {
		if target, err := resolve(file); err == nil {
			file = target
		}
	}
	if rel, err := filepath.Rel(s.dir, file); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return file
}

// describe puts the first few diagnostics after the cause, if one is known.
func describe(cause string, diags []Diagnostic) string {
	var parts []string
	for _, d := range diags[:min(len(diags), shownDiagnostics)] {
		text := strings.TrimRight(d.Summary, ".:")
		if where := d.where(); where != "" {
			text += " (" + where + ")"
		}
		if detail := []rune(d.Detail); len(detail) > shownRunes {
			text += ": " + string(detail[:shownRunes]) + "…"
		} else if len(detail) > 0 {
			text += ": " + d.Detail
		}
		parts = append(parts, text)
	}
	if more := len(diags) - shownDiagnostics; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	if cause != "" {
		parts = slices.Insert(parts, 0, cause)
	}
	return strings.Join(parts, "\n  ")
}

func stoppedError(op string, why error) *Error {
	subject := "it"
	// The version command is the first to notice a deadline, but is not the cause.
	if op == versionCommand {
		op, subject = "", "the run"
	}
	if errors.Is(why, context.DeadlineExceeded) {
		return &Error{Op: op, Cause: subject + " timed out", Fix: "Raise --timeout, or check that the backend and the providers' services answer.", err: why}
	}
	return &Error{Op: op, Cause: subject + " was interrupted", Fix: "Nothing was changed; run the command again.", err: why}
}

// killedError is stoppedError for a process that had no chance to unlock.
func (s *Session) killedError(op string, why error) *Error {
	e := stoppedError(op, why)
	if op == "plan" && s.opts.Lock && !s.opts.Backend.local() {
		e.Fix = "It had to be killed and may still hold the state lock; if so, free it with force-unlock."
	}
	return e
}

// scratchError explains a failure to use the scratch folder. It returns nil for nil.
func scratchError(err error) error {
	if err == nil {
		return nil
	}
	return &Error{
		Cause: fmt.Sprintf("cannot prepare temporary files: %v", err),
		Fix:   "Free some space, or point TMPDIR at a writable folder.",
		err:   err,
	}
}
