package terraform

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfstrata/tfstrata/internal/sys/childenv"
)

// Binary is the Terraform or OpenTofu that a session ran.
type Binary struct {
	Path    string
	Product string // "Terraform" or "OpenTofu"
	Version string
}

// product is what differs between the two binaries.
type product struct {
	name, command, registry string
	oldest                  string // the first version that is supported
	earlyVars               string // the first whose init and state commands take variables
}

var (
	terraform = product{"Terraform", "terraform", "registry.terraform.io", "1.3", "1.15"}
	openTofu  = product{"OpenTofu", "tofu", "registry.opentofu.org", "1.6", "1.8"}
)

// tool is a binary that has reported its version.
type tool struct {
	product
	path, platform string
	version        *version.Version
}

func (t *tool) atLeast(oldest string) bool {
	return t.version.Core().GreaterThanOrEqual(version.Must(version.NewVersion(oldest)))
}

// Binary returns the binary in use, or false if none has been run.
func (s *Session) Binary() (Binary, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tool == nil {
		return Binary{}, false
	}
	return Binary{Path: s.tool.path, Product: s.tool.name, Version: s.tool.version.String()}, true
}

// Tofu reports whether the binary is, or would be, OpenTofu. It starts no
// process.
func (s *Session) Tofu() bool {
	if bin, ok := s.Binary(); ok {
		return bin.Product == openTofu.name
	}
	if path, err := s.findBinary(); err == nil {
		target, _ := resolve(path)
		return namedTofu(path) || namedTofu(target)
	}
	if s.opts.Binary != "" {
		return namedTofu(s.opts.Binary)
	}
	maker, _ := s.madeWith()
	return maker == openTofu
}

func namedTofu(path string) bool {
	return ProductNamed(path) == openTofu.name
}

// ProductNamed returns the product that the name of a binary suggests, or "".
func ProductNamed(path string) string {
	for _, p := range []product{openTofu, terraform} {
		if strings.Contains(strings.ToLower(filepath.Base(path)), p.command) {
			return p.name
		}
	}
	return ""
}

// Program returns the path of the binary that would be run. It starts no process.
func (s *Session) Program() (string, error) { return s.findBinary() }

// findBinary returns the absolute path of the binary to run.
func (s *Session) findBinary() (string, error) {
	names := []string{s.opts.Binary}
	if s.opts.Binary == "" {
		switch maker, only := s.madeWith(); {
		case only:
			names = []string{maker.command}
		case maker == openTofu || maker != terraform && s.opts.PreferTofu:
			names = []string{openTofu.command, terraform.command}
		default:
			names = []string{terraform.command, openTofu.command}
		}
	}
	for _, name := range names {
		if path, ok := s.env.lookPath(name); ok {
			return path, nil
		}
	}
	return "", &Error{
		Cause: "cannot find a program named " + strings.Join(names, " or "),
		Fix:   "Install it and put it on PATH, give its path with --binary, or pass --offline to work from files alone.",
		err:   exec.ErrNotFound,
	}
}

// lookPath finds a program by its path, or by its name on this environment's PATH.
func (e environment) lookPath(name string) (string, bool) {
	if name != filepath.Base(name) {
		path, err := exec.LookPath(absolute(name))
		return path, err == nil
	}
	return childenv.LookPath(e["PATH"], name)
}

// headSize is enough of a state or a lock file to tell which product wrote it.
const headSize = 1 << 20

// madeWith returns the product that wrote the stack's files, if they show it. only
// is set if the stack uses a feature that the other product lacks.
func (s *Session) madeWith() (maker product, only bool) {
	head := s.localStateHead()
	if len(glob(s.dir, "*.tofu"))+len(glob(s.dir, "*.tofu.json")) > 0 || encrypted(head) || s.needsTofu.Load() {
		return openTofu, true
	}
	lock := readHead(filepath.Join(s.dir, lockFile), headSize)
	installed := glob(s.stackData, "providers/*")
	for _, found := range []func(p product) bool{
		func(p product) bool { return bytes.Contains(lock, []byte(`provider "`+p.registry+"/")) },
		func(p product) bool { return bytes.Contains(lock, []byte(`"`+p.command+` init"`)) },
		func(p product) bool { return strings.Contains(strings.Join(installed, " "), p.registry) },
		func(p product) bool { return bytes.Contains(head, []byte(`provider[\"`+p.registry+"/")) },
	} {
		// OpenTofu can use Terraform's registry, but not the other way round.
		for _, p := range []product{openTofu, terraform} {
			if found(p) {
				return p, false
			}
		}
	}
	return product{}, false
}

func (s *Session) localStateHead() []byte {
	path, _, _ := s.LocalState()
	return readHead(path, headSize)
}

// encrypted reports whether a file's start is that of a state that OpenTofu
// encrypted.
func encrypted(head []byte) bool {
	return bytes.Contains(head, []byte(`"encrypted_data":`)) && !bytes.Contains(head, []byte(`"resources":`))
}

// identify asks the binary what it is, and refuses one that is too old.
func (s *Session) identify(ctx context.Context, wd *workdir) error {
	if s.tool == nil {
		found, err := s.askVersion(ctx, wd)
		if err != nil {
			return err
		}
		s.mu.Lock()
		s.tool = found
		s.mu.Unlock()
		if maker, _ := s.madeWith(); maker.name != "" && maker != found.product {
			s.note("The stack was made with %s, but is read with %s.", maker.name, found.name)
		}
	}
	if !s.tool.atLeast(s.tool.oldest) {
		return &Error{
			Cause: fmt.Sprintf("%s is %s %s, and the oldest supported is %s", s.tool.path, s.tool.name, s.tool.version, s.tool.oldest),
			Fix:   "Name a newer one with --binary, or pass --offline to work from files alone.",
		}
	}
	return nil
}

const versionCommand = "version"

func (s *Session) askVersion(ctx context.Context, wd *workdir) (*tool, error) {
	found := &tool{product: terraform}
	var out bytes.Buffer
	err := s.run(ctx, wd, command{name: versionCommand, stdout: &out, call: func(tf *tfexec.Terraform) (err error) {
		found.path = tf.ExecPath()
		found.version, _, err = tf.Version(ctx, true)
		return err
	}})
	if err != nil {
		return nil, err
	}
	// Both products print terraform_version, but only Terraform prints
	// terraform_outdated. A binary that prints no JSON is an old Terraform.
	var report struct {
		Platform string `json:"platform"`
		Outdated *bool  `json:"terraform_outdated"`
	}
	if json.Unmarshal(out.Bytes(), &report) == nil && report.Outdated == nil {
		found.product = openTofu
	}
	found.platform = report.Platform
	return found, nil
}
