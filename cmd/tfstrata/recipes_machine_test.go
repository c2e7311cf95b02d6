//go:build linux

package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// machine is a folder that stands for the root of one that the recipes are copied to.
type machine struct {
	*project
	root string
	hook *receiver
}

var machinePath = regexp.MustCompile(`(/usr/local/bin|/srv/|/var/(lib|cache)/|/etc/)`)

// recipe returns a recipe with its paths moved under the machine's root.
func (m machine) recipe(name string) string {
	return machinePath.ReplaceAllString(fileText(m.t, recipes+name), m.root+"$0")
}

// newMachine runs install.sh. HashiCorp's releases are on loopback, and no user is made.
func newMachine(t *testing.T) machine {
	m := machine{newProject(t), folderOf(t, map[string]string{"usr/local/bin/.keep": "", "etc/.keep": ""}), newReceiver(t)}
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	file, err := packer.Create("terraform")
	succeed(t, err)
	fmt.Fprintf(file, "#!/bin/sh\nexec %q \"$@\"\n", m.bin.Path)
	succeed(t, packer.Close())
	releases := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if regexp.MustCompile(`^/terraform/[\d.]+/terraform_[\d.]+_linux_(amd|arm)64\.zip$`).MatchString(r.URL.Path) {
			_, _ = w.Write(archive.Bytes())
		}
	}))
	defer releases.Close()

	script := "useradd() { :; }\nchown() { :; }\n" + strings.ReplaceAll(m.recipe("install.sh"), "https://releases.hashicorp.com", releases.URL)
	program := shimmed(t, tftest.Binary{Name: "tfstrata", Path: thisBuild(t)}, "").Path
	install := func() outcome { return spawn(t, m.root, m.Env, "sh", "-c", script, "install.sh", program, m.origin) }
	install().exits(1).shows("FAILED")
	if _, err := os.Stat(m.root + "/usr/local/bin/terraform"); err == nil {
		t.Fatal("an archive with another checksum was installed")
	}
	script = regexp.MustCompile(`sha256=\w+`).ReplaceAllString(script, fmt.Sprintf("sha256=%x", sha256.Sum256(archive.Bytes())))
	install().exits(0)
	succeed(t, os.WriteFile(m.root+"/etc/tfstrata.env", []byte("TFSTRATA_WEBHOOK='"+m.hook.url+"'\n"), 0o600))
	install().exits(0) // again, which loses nothing
	return m
}

// alertsOnce has a scheduled job find drift, know it the next time, and see a fix that was pushed.
func alertsOnce(p *project, hook *receiver, job func()) {
	p.t.Helper()
	tick := func(messages ...string) {
		p.t.Helper()
		job()
		wantEqual(p.t, "alerts", hook.take(), messages)
	}
	p.describe("outside")
	tick("1 new finding")
	tick()
	p.Write("main.tf", block("web", `description = "outside"`, `password = "CANARY-password"`))
	p.commit()
	tick("1 resolved")
}

// linesOf returns what follows a prefix, on each line that has it.
func linesOf(text, prefix string) (rest []string) {
	for line := range strings.Lines(text) {
		if value, found := strings.CutPrefix(strings.TrimSpace(line), prefix); found {
			rest = append(rest, value)
		}
	}
	return rest
}

func TestRecipeForCron(t *testing.T) {
	m := newMachine(t)
	crontab := m.recipe("crontab")
	env := append(slices.Clone(m.Env), "PATH="+linesOf(crontab, "PATH=")[0])
	alertsOnce(m.project, m.hook, func() {
		run := spawn(t, m.root, env, "sh", "-c", linesOf(crontab, "17 * * * * tfstrata ")[0])
		wantEqual(t, "what cron would mail", run.stdout+run.stderr, "")
	})
	wantHolds(t, fileText(t, m.root+"/var/lib/tfstrata/drift.txt"), "OK")
}

func TestRecipeForSystemd(t *testing.T) {
	m := newMachine(t)
	unit := m.recipe("tfstrata.service")
	env := slices.Concat(m.Env, linesOf(unit, "Environment="), []string{"PATH=" + m.root + "/usr/local/bin:/usr/bin:/bin"})
	alertsOnce(m.project, m.hook, func() {
		for _, command := range slices.Concat(linesOf(unit, "ExecStartPre="), linesOf(unit, "ExecStart=")) {
			run := spawn(t, linesOf(unit, "WorkingDirectory=")[0], env, "sh", "-ac", ". "+linesOf(unit, "EnvironmentFile=")[0]+" && "+command)
			if run.code != 0 && !slices.Contains(linesOf(unit, "SuccessExitStatus="), fmt.Sprint(run.code)) {
				t.Fatalf("%s: exit %d\n%s", command, run.code, run.stderr)
			}
		}
	})
	wantHolds(t, fileText(t, m.root+"/var/lib/tfstrata/drift.prom"), `tfstrata_complete{command="drift",stack="stack",workspace="default"} 1`)
}

func TestRecipeForKubernetes(t *testing.T) {
	p, hook, claim := newProject(t), newReceiver(t), t.TempDir()
	type container struct {
		Command []string
		Env     []struct{ Name string }
	}
	var cronJob struct {
		Spec struct {
			JobTemplate struct {
				Spec struct {
					Completions int
					Template    struct {
						Spec struct {
							InitContainers []container `yaml:"initContainers"`
							Containers     []container
						}
					}
				}
			} `yaml:"jobTemplate"`
		}
	}
	documents := strings.Split(fileText(t, recipes+"cronjob.yaml"), "\n---\n")
	succeed(t, yaml.Unmarshal([]byte(documents[len(documents)-1]), &cronJob))
	job, secret := cronJob.Spec.JobTemplate.Spec, map[string]string{"REPOSITORY": "file://" + p.origin, "TFSTRATA_WEBHOOK": hook.url}
	alertsOnce(p, hook, func() {
		for index := range job.Completions {
			work := t.TempDir()
			succeed(t, os.Symlink(claim, filepath.Join(work, "history")))
			for _, c := range slices.Concat(job.Template.Spec.InitContainers, job.Template.Spec.Containers) {
				env := append(slices.Clone(p.Env), fmt.Sprint("JOB_COMPLETION_INDEX=", index))
				for _, variable := range c.Env {
					env = append(env, variable.Name+"="+secret[variable.Name])
				}
				if run := spawn(t, work, env, c.Command[0], c.Command[1:]...); run.code != 0 {
					run.exits(2)
				}
			}
		}
	})
}

// The recipes and the image name the versions that the tests run, and the action the Go that the code needs.
func TestRecipesPinWhatIsTested(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(recipes + "*")
	succeed(t, err)
	all := fileText(t, "../../Dockerfile") + fileText(t, "../../action.yml")
	for _, file := range files {
		all += fileText(t, file)
	}
	pins := fileText(t, "../../fixtures/install.sh") + fileText(t, "../../go.mod")
	for pin, use := range map[string]string{
		`package=terraform version=(\S+)`: `(?im)(?:terraform[-_:](?:version[:=] ?)?|^version=)(1\.[\d.]*\d)`,
		`package=opentofu version=(\S+)`:  `(?i)tofu[-_:](?:version[:=] ?)?(1\.[\d.]*\d)`,
		`\ngo (1\.\d+)`:                   `(?:golang:|go-version: ")([\d.]+)`,
	} {
		want, uses := regexp.MustCompile(pin).FindStringSubmatch(pins)[1], regexp.MustCompile(use).FindAllStringSubmatch(all, -1)
		if len(uses) < 2 || slices.ContainsFunc(uses, func(match []string) bool { return match[1] != want }) {
			t.Errorf("%s is pinned, and these are used: %q", want, uses)
		}
	}
}
