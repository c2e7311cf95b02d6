package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/pipeline"
	"github.com/tfstrata/tfstrata/internal/pipeline/settings"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/sys/progress"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
)

// source is a job, and the flags that say where its evidence comes from.
type source struct {
	pipeline.Job
	console *console
	line    *progress.Line
	// settingsFile is "" for the nearest one.
	settingsFile string
}

// addFlags hides the flags that have no bearing on the evidence that the command needs.
func (s *source) addFlags(cmd *cobra.Command, needs evidence.Needs) {
	flags := cmd.Flags()
	flags.StringVar(&s.Request.Files.State, "state", "", "use this state `file` or URL in place of the stack's own, for any plans too")
	flags.StringArrayVar(&s.Request.Files.Plans, "plan", nil, "use this saved plan `file`, binary or JSON, in place of planning (repeatable)")
	flags.StringVar(&s.Request.Files.Lock, "lock-file", "", "use this lock `file` in place of the stack's")
	flags.StringVar(&s.Request.Files.Schema, "schema", "", "use this `file` of provider schemas in place of fetching them")
	flags.BoolVar(&s.Request.Offline, "offline", false, "never start Terraform or use the network; report what the files show")

	d := &s.Request.Driver
	flags.StringVar(&d.Binary, "binary", "", "terraform, tofu or a `path` (default: the one the stack was made with)")
	flags.StringVar(&d.Workspace, "workspace", "", "workspace `name` (default: TF_WORKSPACE, or the selected one)")
	flags.StringArrayVar(&d.Vars, "var", nil, "set a variable, as `NAME=VALUE` (repeatable)")
	flags.StringArrayVar(&d.VarFiles, "var-file", nil, "read variables from this `file` (repeatable)")
	flags.StringArrayVar(&d.BackendConfig, "backend-config", nil, "backend `setting`: KEY=VALUE or a file (repeatable)")
	flags.IntVar(&d.Parallelism, "parallelism", 0, "limit Terraform to `n` concurrent operations")
	flags.BoolVar(&d.Lock, "lock", false, "take the state lock while planning")
	flags.DurationVar(&d.LockTimeout, "lock-timeout", 0, "wait this long for the state lock; implies --lock")
	flags.DurationVar(&s.Timeout, "timeout", 0, "give up on a stack after this long, such as 10m")

	if needs.Plans == evidence.NoPlans {
		hideFlags(cmd, "parallelism", "lock", "lock-timeout")
	}
	if !needs.Lock {
		hideFlags(cmd, "lock-file")
	}
}

func (s *source) addBaseFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.Request.Needs.Base, "base", "", "also read the code as it was at this git `revision`")
}

func (s *source) addAddressFlag(cmd *cobra.Command) {
	cmd.Flags().Func("address", "report only on this resource, instance or module `address` (repeatable)", func(text string) error {
		address, err := selector.Parse(text)
		s.Question.Only = append(s.Question.Only, address)
		return err
	})
}

func (s *source) addMirrorFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.Request.Mirrors, "mirror", nil, "also verify the packages in this filesystem mirror's `folder` (repeatable)")
}

func (s *source) addConfigFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.settingsFile, "config", "", "settings `file` (default: the nearest "+settings.Name+")")
}

// readSettings reads the file that was named, or else the nearest to a target.
func (s *source) readSettings(target string) (err error) {
	if s.settingsFile == "" {
		s.Settings, err = settings.Find(target)
	} else if s.Settings, err = settings.Read(s.settingsFile); err == nil {
		s.Settings.Chosen = true
	}
	return err
}

// hideFlags keeps shared flags that are of no use to a command out of its help.
// They are still accepted, so that a script can give every command the same ones.
func hideFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		_ = cmd.Flags().MarkHidden(name) // the flag exists
	}
}

// soleTarget returns the target of a command that takes at most one.
func soleTarget(targets []string) string {
	if len(targets) == 0 {
		return "."
	}
	return targets[0]
}

// prepare checks the flags, completes the job and starts to show its progress.
func (s *source) prepare(cmd *cobra.Command, targets []string) (err error) {
	c, request := s.console, &s.Request
	switch {
	case len(targets) > 1 && request.Files.OfOneStack():
		return errors.New("--state, --plan and --lock-file describe one stack: give one target")
	case s.Timeout < 0 || request.Driver.LockTimeout < 0 || request.Driver.Parallelism < 0:
		return errors.New("--timeout, --lock-timeout and --parallelism cannot be negative")
	case request.Offline && request.Needs.Deep:
		return errors.New("--deep runs a plan, which --offline forbids: leave one of them out")
	}
	if err := capture.CheckURLs(append([]string{request.Files.State}, targets...)...); err != nil {
		return err
	}
	s.Command, s.Tool, s.Reproducible = cmd.Name(), Version, c.getenv("SOURCE_DATE_EPOCH") != ""
	s.line, s.Progress = c.progress(), func(step string) { s.line.Set(text.Visible(step)) }
	if c.verbose {
		log := progress.NewLog(c.err, "tfstrata: ", time.Now)
		s.Log = func(stack, step string) { log.Step(text.Visible(stack), text.Visible(step)) }
		s.Progress = func(step string) { s.Log("", step) }
	}
	request.Stdin, request.Driver.Env, request.Driver.CacheDir = c.in, c.env, cacheDir(c)
	request.Driver.Lock = request.Driver.Lock || request.Driver.LockTimeout > 0
	request.Now, err = now(c)
	return err
}

// runSingle prepares a command that has no fleet, and runs it under its time-out.
func (s *source) runSingle(cmd *cobra.Command, targets []string, command func(context.Context) error) error {
	defer s.stopProgress()
	if err := s.prepare(cmd, targets); err != nil {
		return err
	}
	return s.Single(cmd.Context(), command)
}

func (s *source) stopProgress() { s.line.Stop() }

func cacheDir(c *console) string {
	if dir := c.getenv("TFSTRATA_CACHE_DIR"); dir != "" {
		return dir
	}
	if dir := c.getenv("XDG_CACHE_HOME"); dir != "" {
		return filepath.Join(dir, "tfstrata")
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "tfstrata")
	}
	return ""
}

// now returns the time, or the one that SOURCE_DATE_EPOCH fixes.
func now(c *console) (time.Time, error) {
	text := c.getenv("SOURCE_DATE_EPOCH")
	if text == "" {
		return time.Now().UTC().Truncate(time.Second), nil
	}
	seconds, err := strconv.ParseUint(text, 10, 35)
	if err != nil {
		return time.Time{}, errors.New("SOURCE_DATE_EPOCH is not a number of seconds since 1970: correct it, or unset it")
	}
	return time.Unix(int64(seconds), 0).UTC(), nil
}
