package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/storetest"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state"
)

func TestAStateIsReadFromItsStoreWithNoTerraform(t *testing.T) {
	t.Parallel()
	eachService(t, func(t *testing.T, s *stored) {
		s.json("state").exits(1).complains("workspace")
		s.write(withSecret(1), withSecret(2))
		got := s.json("state").exits(0).report()
		read := got.Stacks[0].State
		wantEqual(t, "the state", fmt.Sprint(got.FormatVersion, got.Status, read.Source, read.URL, *read.Serial, *read.TerraformVersion), fmt.Sprint(report.LatestFormatVersion, report.StatusOK, "backend", s.url, 2, "1.9.8"))
		s.run("query", "-r", ".[].attributes.password", s.dir).exits(0).shows("(sensitive)")
		s.run("order", "--all", s.dir).exits(0).shows("aws_vpc.a")
		first := s.url + "?version=" + steps(s.timeline().exits(0).stack())[0].VersionID
		s.run("diff", first, s.dir).exits(0).shows("password: changed (sensitive)")
		wantEqual(t, "the serial of --state", *s.json("state", "--state", first).exits(0).stack().State.Serial, 1)
		s.json("state", "--state", s.url+"?version=9999").failsOnce("does not exist")

		for _, args := range [][]string{{"state", s.dir}, {"state", s.url}, {"timeline", "--backend", s.dir}, {"timeline", s.url}, {"diff", first, s.url}} {
			s.run(append(args, "--offline")...).exits(1)
			wantEqual(t, "requests with --offline", len(s.seen), 0)
		}
	})
}

func TestAURLNeedsNoStack(t *testing.T) {
	t.Parallel()
	eachService(t, func(t *testing.T, s *stored) {
		s.write(withSecret(1), withSecret(2))
		s.env = append(s.env, "AWS_ENDPOINT_URL_S3=https://s3.test")
		s.run("state", s.url).exits(0).shows("serial 2", "stack "+s.url)
		wantEqual(t, "writes", writeLines(s.run("timeline", s.url, "--format", "json").exits(0).stack()), []string{"1", "2"})
		older := filepath.Join(folderOf(t, map[string]string{"old": withSecret(1)}), "old")
		s.run("timeline", older, s.url).exits(0).shows("2 snapshots", "the order of writing")
		bundle := filepath.Join(t.TempDir(), "bundle")
		s.run("capture", s.url, "--output", bundle).exits(0)
		wantEqual(t, "the saved state", fileText(t, filepath.Join(bundle, "state.json")), withSecret(2))
		offline(t, "audit", bundle).exits(0).shows("read from " + s.url)
	})
}

func TestAMalformedURLIsNotQuoted(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"s3://acme": "s3://BUCKET/KEY", "gs:///key": "gs://BUCKET/OBJECT", "az://acme/states": "az://ACCOUNT/CONTAINER/BLOB", "s3://acme/key?version=": "?version=ID",
		"az://acme/states/key?sig=CANARY": "no credentials", "s3://key:CANARY@acme/key": "no credentials", "az://acme/states/key?version=1&sig=CANARY": "no credentials",
	} {
		for _, args := range [][]string{{"state", url}, {"timeline", url}, {"query", ".", url}, {"audit", "--state", url}, {"diff", url, "-"}} {
			offline(t, args...).exits(1).complains(want)
		}
	}
}

func TestVersionsComeInTheOrderOfWriting(t *testing.T) {
	t.Parallel()
	eachService(t, func(t *testing.T, s *stored) {
		s.timeline().failsOnce("holds no version of " + s.url)
		for serial := range 7 {
			s.Put(storetest.Version{Key: s.key + "2", Content: vpcs(1, "other")}, storetest.Version{Key: s.key + ".backup", Deleted: true})
			s.writeAs(fmt.Sprint("user", serial+1), withSecret(serial+1))
		}
		got := s.timeline().exits(0).stack()
		wantEqual(t, "writes", writeLines(got), strings.Fields("1 2 3 4 5 6 7"))
		wantEqual(t, "verdict", got.Verdict, "nothing to act on")
		if last := steps(got)[6]; !strings.HasPrefix(last.Writer, "user7") || !strings.HasPrefix(last.Time, "2026-03-10T09:") {
			t.Errorf("the last write is by %q at %q", last.Writer, last.Time)
		}
		bounded := s.timeline("--last", "2").exits(0).shows("5 older writes").stack()
		wantEqual(t, "the last two", append(writeLines(bounded), string(bounded.Status)), []string{"6", "7", "partial"})
		if s.key == "app" {
			s.timeline("--since", "1d").failsOnce("GitLab does not tell when")
			return
		}
		// What stood at that time was written before it.
		wantEqual(t, "since the fifth", writeLines(s.timeline("--since", steps(got)[4].Time).exits(0).stack()), strings.Fields("4 5 6 7"))
	})
}

func TestGitLabMayLackSerials(t *testing.T) {
	t.Parallel()
	s := newStored(t, "gitlab", nil)
	s.write(vpcs(1, "l", "a=1"), vpcs(4, "l", "a=1", "b=2"), vpcs(5, "m"))
	got := s.timeline().exits(0).stack()
	wantEqual(t, "writes", append(writeLines(got), got.NotChecked...), []string{"1", "4 good", "5 lineage"})
}

func TestDeletionsAndCopiesInABucket(t *testing.T) {
	t.Parallel()
	eachService(t, func(t *testing.T, s *stored) {
		good := vpcs(2, "l", "a=1", "b=2")
		s.write(vpcs(1, "l", "a=1"), good, good, "\n"+good, "deleted")
		got := s.timeline("--fail-on", "error").exits(2).stack()
		wantEqual(t, "writes", writeLines(got), []string{"1", "2 good", "deleted deleted"})
		wantEqual(t, "copies", len(steps(got)[1].Copies), 2)
		wantEqual(t, "lost", changeLines(got.Timeline.Incident.Lost), []string{`removed aws_vpc.a; id "1"`, `removed aws_vpc.b; id "2"`})
		wantEqual(t, "the last write, with what it deleted", writeLines(s.timeline("--last", "1").exits(0).stack()), []string{"2 good", "deleted deleted"})
		s.json("state").failsOnce(`the workspace "blue" does not exist`)
	}, buckets...)
}

func TestWritesWithinOneSecondKeepTheirOrder(t *testing.T) {
	t.Parallel()
	s := newStored(t, "s3", nil)
	s.Tick = 0
	s.write(vpcs(1, "l", "a=1"), vpcs(2, "l", "a=1", "b=2"), "deleted", vpcs(1, "m"), vpcs(2, "m", "c=3"), "deleted")
	wantEqual(t, "writes", writeLines(s.timeline().exits(0).stack()), []string{"1", "2", "deleted deleted", "1 lineage", "2 good", "deleted deleted"})
}

func TestNoOneIsBlamedForWhatTheirApplyDidNotDo(t *testing.T) {
	t.Parallel()
	s := newStored(t, "s3", nil)
	s.Tick = 0
	s.write(vpcs(1, "l", "a=1"))
	s.writeAs("ann", vpcs(2, "l", "a=1", "b=2"))
	s.write(vpcs(1, "l", "a=1"))
	got := s.timeline().exits(0).stack().Timeline
	wantEqual(t, "writers", []string{got.LastGood.Writer, got.Incident.Write.Writer}, []string{"ann (apply)", ""})
}

func TestAStoreWithNoVersioningSaysSo(t *testing.T) {
	t.Parallel()
	eachService(t, func(t *testing.T, s *stored) {
		s.Unversioned = true
		s.write(vpcs(2, "l", "a=1"), vpcs(1, "l"))
		got := s.timeline().exits(0).shows("versioning is off").stack()
		wantEqual(t, "writes and status", append(writeLines(got), string(got.Status)), []string{"1", "partial"})
	}, buckets...)
	server := tftest.NewHTTPBackend(t)
	server.SetState(vpcs(1, "l"))
	offline(t, "timeline", "--backend", folderOf(t, map[string]string{"main.tf": server.Block()})).exits(0).shows("PARTIAL", "offers no versions")
	offline(t, "timeline", "--backend", folderOf(t, map[string]string{"main.tf": `terraform {` + "\n" + `backend "pg" {}` + "\n}"})).exits(1).complains("pg backend keeps no versions")
	offline(t, "timeline", "--backend", folderOf(t, map[string]string{"main.tf": ""})).exits(1).complains("a local state has no versions")
}

func TestOneVersionThatIsLeftProvesNothing(t *testing.T) {
	t.Parallel()
	s := newStored(t, "s3", nil)
	s.write(vpcs(7, "l", "a=1"))
	wantEqual(t, "status", s.timeline().exits(0).shows("the writes before serial 7").stack().Status, report.StatusPartial)
}

func TestARunThatDidNotFinishGivesNoCommands(t *testing.T) {
	t.Parallel()
	s := newStored(t, "s3", nil)
	s.write(vpcs(2, "l", "a=1", "b=2"), vpcs(3, "l", "a=1", "b=2", "c=3"), vpcs(1, "l", "a=1"))
	s.Refuse = func(r *http.Request) storetest.Fault {
		if r.URL.Query().Get("versionId") == "v+2" {
			return storetest.Denied
		}
		return ""
	}
	got := s.timeline().failsOnce("version v+2", "s3:GetObjectVersion")
	wantEqual(t, "writes and commands", append(writeLines(got), got.Timeline.Incident.Restore...), []string{"2 good", "unread", "1 rollback"})
}

func TestVersionsThatCannotBeReadAreNamed(t *testing.T) {
	t.Parallel()
	eachService(t, func(t *testing.T, s *stored) {
		s.configure(fmt.Sprintf("%s = %q", s.keySetting, customerKey))
		s.Put(
			storetest.Version{Key: s.key, Content: vpcs(1, "l", "a=1")},
			storetest.Version{Key: s.key, Content: vpcs(2, "l", "a=1"), CustomerKey: "another"},
			storetest.Version{Key: s.key, Content: vpcs(3, "l", "a=1"), CustomerKey: customerKey},
			storetest.Version{Key: s.key, Content: vpcs(4, "l", "a=1")[:60], CustomerKey: customerKey},
			storetest.Version{Key: s.key, Content: vpcs(5, "l", "a=1"), CustomerKey: customerKey},
		)
		got := s.timeline().exits(0).shows("encrypted under a key that this run does not have", "the file is truncated").stack()
		wantEqual(t, "writes", writeLines(got), []string{"1", "unread", "3", "damaged damaged", "5 restores"})
		s.configure("")
		s.json("state").failsOnce("encrypted under a key", "customer key")
		s.timeline().exits(1).complains("encrypted under a key")
	}, buckets...)
	for _, name := range []string{"s3", "azurerm", "hcp"} {
		s := newStored(t, name, nil)
		s.write(vpcs(1, "l", "a=1"))
		s.Put(storetest.Version{Key: s.key, Content: vpcs(2, "l", "a=1", "b=2"), Archived: true})
		s.write(vpcs(1, "m"))
		got := s.timeline().exits(0).shows("it is archived", "was good too").stack()
		wantEqual(t, name, writeLines(got), []string{"1 good", "unread", "1 lineage"})
	}
}

func TestEachRefusalHasItsOwnMessage(t *testing.T) {
	t.Parallel()
	eachService(t, func(t *testing.T, s *stored) {
		s.write(withSecret(1), withSecret(2))
		for fault, want := range map[storetest.Fault][]string{
			storetest.Denied: {"access was denied", s.permission}, storetest.Expired: {"the credentials"}, storetest.Throttled: {"throttled the request 5 times"},
			storetest.Broken: {"the connection was closed early"},
		} {
			s.Refuse = func(*http.Request) storetest.Fault { return fault }
			s.run("query", "length", s.dir).exits(1).complains(want...)
			if len(s.seen) > 6 {
				t.Errorf("%s: %d requests", fault, len(s.seen))
			}
			if fault != storetest.Throttled {
				s.timeline().failsOnce(want...)
			}
		}
		refusals := 2
		s.Refuse = func(*http.Request) storetest.Fault {
			if refusals--; refusals >= 0 {
				return storetest.Throttled
			}
			return ""
		}
		s.run("query", "length", s.dir).exits(0).shows("1")
	})
}

func TestAMissingContainerIsNoEmptyWorkspace(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ setting, want string }{
		"s3": {"bucket=other", "bucket or container does not exist"}, "gcs": {"bucket=other", "bucket or container does not exist"},
		"azurerm": {"container_name=other", "bucket or container does not exist"}, "hcp": {"organization=other", "does not exist in the organization"},
		"gitlab": {"address=https://gitlab.test/api/v4/projects/7/terraform/state/app", "access was denied"},
	} {
		s := newStored(t, name, nil)
		s.json("state", "--backend-config", c.setting).failsOnce(c.want)
		s.timeline("--backend-config", c.setting).failsOnce(c.want)
	}
}

func TestABrokenDownloadIsTriedAgainAndLeavesNoPlainText(t *testing.T) {
	t.Parallel()
	s, scratch := newStored(t, "s3", nil), t.TempDir()
	for serial := range 20 {
		s.write(withSecret(serial + 1))
	}
	broken, files := map[string]bool{}, 0
	s.Refuse = func(r *http.Request) storetest.Fault {
		kept, _ := filepath.Glob(filepath.Join(scratch, "*", "*"))
		for _, name := range kept {
			if content, _ := os.ReadFile(name); len(content) > 0 {
				if _, err := state.Read(bytes.NewReader(content), state.ReadOptions{}); err == nil || bytes.Contains(content, []byte("CANARY")) {
					t.Errorf("%s can be read", name)
				}
				files++
			}
		}
		if id := r.URL.Query().Get("versionId"); id != "" && !broken[id] {
			broken[id] = true
			return storetest.Broken
		}
		return ""
	}
	got := execute(t, append(s.env, "TMPDIR="+scratch), "", "timeline", "--backend", s.dir, "--workspace", "blue", "--format", "json").exits(0).stack()
	wantEqual(t, "writes, and whether any file was seen", fmt.Sprint(len(steps(got)), files > 0), "20 true")
}

func TestALockInTheStoreIsReported(t *testing.T) {
	t.Parallel()
	eachService(t, func(t *testing.T, s *stored) {
		s.writeAs("ann", vpcs(1, "l", "a=1"))
		free := s.json("state").exits(0).stack()
		wantEqual(t, "findings and notes with no lock", append(findingLines(free), free.Notes...), nil)
		s.LockedBy = "bob"
		if s.lockKey != "" {
			s.Put(storetest.Version{Key: s.lockKey, Content: storetest.LockInfo("bob", "Apply")})
		}
		want := "bob has held the state lock since 2026-03-10T08:00:00Z"
		if strings.HasPrefix(s.url, "hcp") { // which tells the time only of a run
			want = "bob has held the state lock"
		}
		s.json("state", "--fail-on", "warning").exits(2).shows(want, "force-unlock")
		s.timeline().exits(0).shows(want)
	})
	s := newStored(t, "s3", nil)
	s.write(vpcs(1, "l"))
	s.Refuse = func(r *http.Request) storetest.Fault {
		if strings.HasSuffix(r.URL.Path, ".tflock") {
			return storetest.Denied
		}
		return ""
	}
	wantEqual(t, "status", s.json("state").exits(0).shows("whether the state is locked", "s3:GetObject").stack().Status, report.StatusPartial)
}

// Terraform is found here, but must not be started.
func TestNoEmptyStateIsCreatedByLooking(t *testing.T) {
	t.Parallel()
	eachService(t, func(t *testing.T, s *stored) {
		programs := folderOf(t, map[string]string{"terraform": "#!/bin/sh\n: > \"$0.ran\"\nexit 1"})
		succeed(t, os.Chmod(filepath.Join(programs, "terraform"), 0o755))
		s.env = append(s.env, "PATH="+programs)
		s.write(vpcs(1, "l", "a=1"))
		for _, command := range []string{"drift", "audit", "check", "order", "state"} {
			s.json(command, "--workspace", "default").shows(`the workspace \"default\" has no state`)
			s.json(command, "--workspace", "bleu").exits(1).complains(`"bleu" does not exist; the backend has: default, blue`)
		}
		s.run("capture", s.dir, "--workspace", "default", "--output", filepath.Join(t.TempDir(), "b")).exits(1).complains("has no state")
		s.run("state", s.dir, "--all-workspaces", "--list").exits(0).shows("blue", "default")
		wantEqual(t, "states in all workspaces", len(s.json("state", "--all-workspaces").exits(0).report().Stacks), 1)
		// The last init was of another block.
		kind := strings.Split(s.block, `"`)[1]
		succeed(t, os.CopyFS(s.dir, os.DirFS(folderOf(t, map[string]string{
			".terraform/terraform.tfstate": fmt.Sprintf(`{"backend": {"type": %q, "config": {"prefix": "old", "key": "old"}, "hash": 1}}`, kind),
		}))))
		for _, command := range []string{"drift", "state"} {
			s.json(command, "--workspace", "default").failsOnce("has no state")
		}
		if _, err := os.Stat(filepath.Join(programs, "terraform.ran")); err == nil {
			t.Error("Terraform was started")
		}
	}, "gcs", "azurerm")
}
