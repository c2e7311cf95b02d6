package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/sys/progress"
)

// source holds the flags that say where evidence comes from.
type source struct {
	capture.Request
	timeout time.Duration
}

func (s *source) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.Files.State, "state", "", "use this state `file` in place of capturing it")
	flags.StringArrayVar(&s.Files.Plans, "plan", nil, "use this plan JSON `file` in place of planning (repeatable)")
	flags.StringVar(&s.Files.Lock, "lock-file", "", "use this lock `file` in place of the stack's")
	flags.StringVar(&s.Files.Schema, "schema", "", "use this `file` of provider schemas in place of fetching them")
	flags.BoolVar(&s.Offline, "offline", false, "never start Terraform; report what the files show")

	d := &s.Driver
	flags.StringVar(&d.Binary, "binary", "", "terraform, tofu or a `path` (default: the one the stack was made with)")
	flags.StringVar(&d.Workspace, "workspace", "", "workspace `name` (default: TF_WORKSPACE, or the selected one)")
	flags.StringArrayVar(&d.Vars, "var", nil, "set a variable, as `NAME=VALUE` (repeatable)")
	flags.StringArrayVar(&d.VarFiles, "var-file", nil, "read variables from this `file` (repeatable)")
	flags.StringArrayVar(&d.BackendConfig, "backend-config", nil, "backend `setting`: KEY=VALUE or a file (repeatable)")
	flags.IntVar(&d.Parallelism, "parallelism", 0, "limit Terraform to `n` concurrent operations")
	flags.BoolVar(&d.Lock, "lock", false, "take the state lock while planning")
	flags.DurationVar(&d.LockTimeout, "lock-timeout", 0, "wait this long for the state lock; implies --lock")
	flags.DurationVar(&s.timeout, "timeout", 0, "give up on a stack after this long, such as 10m")

	if s.Needs.Plans == capture.NoPlans {
		hideFlags(cmd, "parallelism", "lock", "lock-timeout")
	}
	if !s.Needs.Lock {
		hideFlags(cmd, "lock-file")
	}
}

func (s *source) addBaseFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.Needs.Base, "base", "", "also read the code as it was at this git `revision`")
}

func (s *source) addMirrorFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.Mirrors, "mirror", nil, "also verify the packages in this filesystem mirror's `folder` (repeatable)")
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

// prepare checks the flags and completes the request, all but its target.
func (s *source) prepare(c *console, targets []string) (err error) {
	switch {
	case len(targets) > 1 && s.Files.OfOneStack():
		return errors.New("--state, --plan and --lock-file describe one stack: give one target")
	case s.timeout < 0 || s.Driver.LockTimeout < 0 || s.Driver.Parallelism < 0:
		return errors.New("--timeout, --lock-timeout and --parallelism cannot be negative")
	case s.Offline && s.Needs.Deep:
		return errors.New("--deep runs a plan, which --offline forbids: leave one of them out")
	}
	s.Stdin, s.Driver.Env, s.Driver.CacheDir = c.in, c.env, cacheDir(c)
	s.Driver.Lock = s.Driver.Lock || s.Driver.LockTimeout > 0
	s.Now, err = now(c)
	return err
}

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

// request completes the request for one target, and starts its time-out.
func (s *source) request(ctx context.Context, target string, line *progress.Line) (context.Context, capture.Request, context.CancelFunc) {
	cancel := func() {}
	if s.timeout > 0 {
		ctx, cancel = context.WithTimeout(ctx, s.timeout)
	}
	return ctx, s.requestFor(ctx, target, line), cancel
}

func (s *source) requestFor(ctx context.Context, target string, line *progress.Line) capture.Request {
	request := s.Request
	request.Target, request.Stdin = target, interruptible{ctx, s.Stdin}
	request.Driver.Step = func(name string) func() {
		line.Set(text.Visible(name))
		return func() { line.Set("") }
	}
	return request
}
