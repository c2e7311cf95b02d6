package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/render"
	"github.com/tfstrata/tfstrata/internal/report"
)

// actionLines has the action and the name of each object.
func actionLines(changes report.Changes) (lines []string) {
	for _, object := range changes.Objects {
		lines = append(lines, object.Action+" "+strings.TrimPrefix(object.Address, "aws_vpc."))
	}
	return lines
}

func TestIncidents(t *testing.T) {
	t.Parallel()
	one, two, three := vpcs(1, "l", "a=1"), vpcs(2, "l", "a=1", "b=2"), vpcs(3, "l", "a=1=y", "b=2", "c=3")
	encrypted := func(serial int) string {
		return fmt.Sprintf(`{"serial": %d, "lineage": "l", "meta": {}, "encrypted_data": "AA%[1]d", "encryption_version": "v0"}`, serial)
	}
	for name, c := range map[string]struct {
		after []string
		// writes follow those of one, two and three. restore is a part of the commands.
		writes, findings, lost, since, restore string
	}{
		"none":     {[]string{vpcs(4, "l", "a=1=y", "b=2")}, "3, 4", "", "", "", ""},
		"rollback": {[]string{two}, "3 good, 2 rollback", "error serial-rollback", "changed a, removed c", "", `*3/"serial": 4/`},
		"work on the old copy, past the old serial": {
			[]string{two, vpcs(3, "l", "a=1", "b=2", "d=4"), vpcs(4, "l", "a=1=y", "b=2", "c=9", "d=4")},
			"3 good, 2 rollback, 3, 4", "error serial-rollback", "replaced c", "added c, added d", `*3/"serial": 5/`,
		},
		"a forced push of the one before": {[]string{vpcs(3, "l", "a=1", "b=2")}, "3 good, 3 conflict", "error serial-conflict", "changed a, removed c", "", `push "$dir`},
		"another stack's state":           {[]string{vpcs(9, "m", "x=7", "y=8")}, "3 good, 9 lineage", "error lineage-changed", "removed a, removed b, removed c, added x, added y", "", "push -force"},
		"emptied":                         {[]string{vpcs(4, "l")}, "3 good, 4 emptied", "warning state-shrunk", "removed a, removed b, removed c", "", "state push"},
		"an empty file":                   {[]string{""}, "3 good, empty deleted", "error state-deleted", "removed a, removed b, removed c", "", `push "$dir`},
		"deleted":                         {[]string{"deleted"}, "3 good, deleted deleted", "error state-deleted", "removed a, removed b, removed c", "", "TF_WORKSPACE=default terraform init"},
		"deleted, and applied anew": {
			[]string{"deleted", vpcs(1, "m", "a=7"), vpcs(2, "m", "a=7", "d=8")},
			"3 good, deleted deleted, 1 lineage, 2", "error lineage-changed, error state-deleted", "replaced a, removed b, removed c", "added a, added d", "push -force",
		},
		"the wrong version restored": {
			[]string{"deleted", vpcs(1, "m", "a=7"), vpcs(2, "m", "a=7", "d=8"), two},
			"3 good, deleted deleted, 1 lineage, 2, 2 lineage", "error lineage-changed, error lineage-changed, error state-deleted", "changed a, removed c", "", `push "$dir`,
		},
		"cut short":              {[]string{three[:70]}, "3 good, damaged damaged", "error state-damaged", "removed a, removed b, removed c", "", `aws s3 cp "$dir/restore.tfstate" s3://acme/`},
		"saved with a BOM":       {[]string{"\ufeff" + three}, "3 good, damaged damaged", "error state-damaged", "removed a, removed b, removed c", "", "aws s3 cp"},
		"a blank line":           {[]string{"\n"}, "3 good, damaged damaged", "error state-damaged", "removed a, removed b, removed c", "", "aws s3 cp"},
		"two applies that raced": {[]string{vpcs(3, "l", "a=1", "b=2", "d=4")}, "3 good, 3 conflict", "error serial-conflict", "changed a, removed c", "added d", "state push"},
		"pushed over nothing":    {[]string{"deleted", vpcs(1, "m", "a=1=y", "b=2", "c=3"), vpcs(2, "m", "a=1=y", "b=2")}, "3, deleted deleted, 1 restores, 2", "warning state-deleted", "", "", ""},
		"the backend stub":       {[]string{`{"version": 3, "backend": {"type": "s3"}}`}, "3 good, damaged damaged", "error state-damaged", "removed a, removed b, removed c", "", "aws s3 cp"},
		"restored":               {[]string{one, vpcs(5, "l", "a=1=y", "b=2", "c=3"), vpcs(6, "l", "a=1", "b=2")}, "3, 1 rollback, 5 restores, 6", "warning serial-rollback", "", "", ""},
		"restored by copy":       {[]string{vpcs(9, "m", "x=7"), three}, "3, 9 lineage, 3 restores", "warning lineage-changed", "", "", ""},
		"undeleted":              {[]string{"deleted", three}, "3, deleted deleted, 3 restores", "warning state-deleted", "", "", ""},
		"just a low serial":      {[]string{vpcs(1, "l", "a=1=y", "b=2", "c=3")}, "3, 1 rollback", "info serial-rollback", "", "", ""},
		"the latest of two": {
			[]string{two, vpcs(3, "l", "a=1", "b=2", "d=4"), "deleted"},
			"3, 2 rollback, 3 good, deleted deleted", "error serial-rollback, error state-deleted", "removed a, removed b, removed d", "", "version=v+5",
		},
		"a later shrinking hides nothing": {
			[]string{two, vpcs(3, "l", "a=1", "b=2", "d=4"), vpcs(4, "l", "d=4")},
			"3 good, 2 rollback, 3, 4 shrunk", "error serial-rollback, warning state-shrunk", "removed a, removed c", "removed a, removed b, added d", "version=v+3",
		},
		"an old copy does not undo a shrinking": {
			[]string{vpcs(4, "l", "b=2"), three}, "3, 4 good shrunk, 3 rollback", "error serial-rollback, warning state-shrunk", "added a, added c", "", `*4/"serial": 5/`,
		},
		"encrypted": {
			[]string{encrypted(4), encrypted(5), encrypted(4)}, "3, 4 encrypted, 5 encrypted good, 4 encrypted rollback", "error serial-rollback", "", "", `aws s3 cp "$dir/good/state.json"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStored(t, "s3", nil)
			s.write(append([]string{one, two, three}, c.after...)...)
			got := s.timeline().exits(0).stack()
			wantEqual(t, "writes", strings.Join(writeLines(got), ", "), "1, 2, "+c.writes)
			wantEqual(t, "findings", strings.Join(findingLines(got), ", "), c.findings)
			incident := got.Timeline.Incident
			if wantEqual(t, "whether there is an incident", incident != nil, c.restore != ""); incident == nil {
				return
			}
			wantEqual(t, "lost", strings.Join(actionLines(incident.Lost), ", "), c.lost)
			wantEqual(t, "since", strings.Join(actionLines(incident.Since), ", "), c.since)
			if commands := strings.Join(incident.Restore, "\n"); !strings.Contains(commands, c.restore) {
				t.Errorf("the commands lack %q:\n%s", c.restore, commands)
			}
		})
	}
}

func TestALastGoodVersionThatFollowsABadWriteSaysSo(t *testing.T) {
	t.Parallel()
	s := newStored(t, "s3", nil)
	s.write(vpcs(1, "l", "a=1"), vpcs(2, "l", "a=1", "b=2"), vpcs(1, "l", "a=1"), vpcs(2, "l", "a=1", "c=3"), "deleted")
	got := s.timeline().exits(0).stack().Timeline
	wantEqual(t, "the two good versions", []string{got.LastGood.Version, got.Incident.EarlierGood.Version}, []string{"v+4", "v+2"})
	s.run("timeline", "--backend", s.dir).shows("never undone", "?version=v+4", "?version=v+2")
}

func TestWhatAnApplyDestroyedIsNoIncident(t *testing.T) {
	t.Parallel()
	s := newStored(t, "s3", nil)
	s.writeAs("ann", vpcs(1, "l", "a=1"))
	s.writeAs("ann", vpcs(2, "l"))
	s.writeAs("ann", vpcs(3, "l", "a=2"))
	got := s.timeline().exits(0).shows("no restore brings them back").stack()
	wantEqual(t, "writes and findings", append(writeLines(got), findingLines(got)...), []string{"1", "2", "3", "warning state-shrunk"})
	s.writeAs("ann", vpcs(4, "l"))
	s.write("deleted")
	wantEqual(t, "the deletion of what holds nothing", findingLines(s.timeline("--last", "2").exits(0).stack()), []string{"info state-deleted"})
	s.writeAs("ann", vpcs(5, "l"))
	s.write(vpcs(9, "m", "x=7"))
	wantEqual(t, "another stack's state over it", findingLines(s.timeline("--last", "2").exits(0).stack()), []string{"error lineage-changed"})
}

func TestAnUploadInTheSecondOfAnApplyIsNotItsWork(t *testing.T) {
	t.Parallel()
	s := newStored(t, "s3", nil)
	s.Tick = 0
	s.writeAs("ann", vpcs(4, "l", "a=2", "b=3"))
	s.write(vpcs(5, "l"))
	wantEqual(t, "the last good serial", *s.timeline().exits(0).stack().Timeline.LastGood.Serial, 4)
}

// Only a stack says where Terraform would push to.
func TestABareURLIsRestoredByUploadOrNotAtAll(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"gcs": `gcloud storage cp "$dir/restore.tfstate" gs://acme/app/blue.tfstate`, "hcp": "In the stack's folder"} {
		s := newStored(t, name, nil)
		s.write(vpcs(1, "l", "a=1"), vpcs(2, "m"))
		if run := s.run("timeline", s.url).exits(0).shows(want); strings.Contains(run.stdout, "state push") {
			t.Error(run.stdout)
		}
	}
}

// Each apply adds an object, so that no later one can make up for what a clobbering lost.
func TestTheLastGoodVersionOfRandomHistories(t *testing.T) {
	t.Parallel()
	for seed := range uint64(25) {
		random, s := rand.New(rand.NewPCG(seed, 16)), newStored(t, "s3", nil)
		s.Tick, s.PageSize = s.Tick*time.Duration(random.IntN(2)), 2+random.IntN(20)
		var states [][]string
		var objects, before, since []string
		serial, lineage := 0, "l"
		apply := func() {
			serial, objects = serial+1, append(slices.Clip(objects), fmt.Sprintf("o%d=%[1]d", len(states)))
			states = append(states, objects)
			s.writeAs("ann", vpcs(serial, lineage, slices.Clone(objects)...))
		}
		for range 2 + random.IntN(6) {
			apply()
		}
		good := serial
		if before = objects; random.IntN(2) == 0 {
			serial = 1 + random.IntN(good-1)
			objects = states[serial-1]
			s.write(vpcs(serial, lineage, slices.Clone(objects)...))
		} else {
			serial, lineage, objects = 0, "m", nil
			s.write([]string{"deleted", ""}[random.IntN(2)])
		}
		lost := before[len(objects):]
		for range random.IntN(8) {
			apply()
			since = append(since, objects[len(objects)-1])
		}
		got := s.timeline().exits(0).stack().Timeline
		wantEqual(t, fmt.Sprint("seed ", seed, ": last good, lost and since"),
			[]int{int(*got.LastGood.Serial), len(got.Incident.Lost.Objects), len(got.Incident.Since.Objects)}, []int{good, len(lost), len(since)})
	}
}

func TestTheDefaultWindowSaysWhatItLeftOut(t *testing.T) {
	t.Parallel()
	s := newStored(t, "s3", nil)
	s.PageSize = 50
	s.write(vpcs(1, "l", "a=1"), vpcs(2, "l", "a=1", "b=2"), vpcs(1, "l", "a=1"))
	for serial := range 105 {
		s.write(vpcs(serial+2, "l", "a=1"))
	}
	got := s.timeline().exits(0).shows("8 older writes", "the return of an old copy there: add --since 2026-03-10T09:02:00Z").stack()
	wantEqual(t, "writes, left out and status", fmt.Sprint(len(steps(got)), got.Timeline.LeftOut, " ", got.Status), "100 8 partial")
	for _, flags := range [][]string{{"--since", "2026-03-10T09:02:00Z"}, {"--last", "0"}, {"--since", "2026-03-10"}} {
		wantEqual(t, "the last good serial", *s.timeline(flags...).exits(0).stack().Timeline.LastGood.Serial, 2)
	}
	for want, flags := range map[string][]string{"such as 2026-03-10": {"--backend", "--since", "tuesday"}, "add --backend": {s.dir, "--last", "3"}, "negative": {"--backend", "--last", "-1"}} {
		s.run(append([]string{"timeline"}, flags...)...).exits(1).complains(want)
	}
}

func TestOneAttributeAcrossVersions(t *testing.T) {
	t.Parallel()
	s := newStored(t, "gcs", nil)
	for serial, attributes := range []string{
		`"size": 1, "tags": {"Team": "a", "Name": "x"}`, `"size": 2, "tags": {"Team": "a", "Name": "y"}`, `"size": 2, "tags": {"Team": "b", "Name": "y"}`, `"size": 2, "tags": null`,
	} {
		s.write(snapshotText(serial+1, "l", storedResource("a", `{"attributes": {"id": "1", "cidr": null, `+attributes+`}}`)))
	}
	changes := func(address string) (lines []string) {
		for _, step := range steps(s.timeline("--address", address).exits(0).stack()) {
			for _, object := range step.Objects {
				lines = append(lines, fmt.Sprint(*step.Serial, " ", object.Attributes[0].Path, " of ", len(object.Attributes)))
			}
		}
		return lines
	}
	wantEqual(t, "size", changes("aws_vpc.a.size"), []string{"2 size of 1"})
	wantEqual(t, "one tag", changes(`aws_vpc.a.tags["Team"]`), changes("aws_vpc.a.tags.Team"))
	wantEqual(t, "changes of one tag", len(changes("aws_vpc.a.tags.Team")), 2)
	wantEqual(t, "what never changed", changes("aws_vpc.a.cidr"), nil)
	s.timeline("--address", "aws_vpc.a.sise").failsOnce("aws_vpc.a.sise is in none")
}

func TestAnIncidentInEveryFormat(t *testing.T) {
	t.Parallel()
	s := newStored(t, "azurerm", nil)
	s.write(withSecret(1))
	s.writeAs(hostile, withSecret(2))
	s.write(withSecret(1), withSecret(3))
	for _, format := range render.Names() {
		run := s.run("timeline", "--backend", s.dir, "--format", format, "--backend-config", "sas_token=sig=CANARY")
		if strings.Contains(run.stdout, "\x1b") || strings.Contains(run.stdout, "\nINJECTED") && format != "html" {
			t.Errorf("%s lets a writer's name act:\n%s", format, run.stdout)
		}
		if slices.Contains([]string{"table", "markdown", "html"}, format) {
			run.exits(0).shows("the state was rolled back", "last good", "state push", "${SAS_TOKEN:?}")
		}
	}
	if page := s.timeline("--values", "none").stdout; strings.Contains(page, `"before"`) {
		t.Error(page)
	}
}
