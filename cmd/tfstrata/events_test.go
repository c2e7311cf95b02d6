package main

import (
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/tfstrata/tfstrata/cmd/cli"
	"github.com/tfstrata/tfstrata/internal/dev/storetest"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// scaledGroup is an object in a region whose size has drifted, and scaling the call that did that.
func scaledGroup(name, region string) driftedObject {
	arn := fmt.Sprintf("arn:aws:autoscaling:%s:%s:autoScalingGroup:1:autoScalingGroupName/%s", region, awsAccount, name)
	return driftedObject{"aws_autoscaling_group", fmt.Sprintf(`{"id":%q,"arn":%q,"max_size":4}`, name, arn), `{"max_size":6}`}
}

func scaling(who, name, region string, age int) trailCall {
	return trailCall{who: who, call: "autoscaling:UpdateAutoScalingGroup", request: fmt.Sprintf(`{"autoScalingGroupName":%q,"maxSize":6}`, name), region: region, age: age}
}

func TestEventsAreRefusedWhereTheyCannotBeRead(t *testing.T) {
	t.Parallel()
	clean := awsArgs("drift", "refresh-only-clean")
	offline(t, append(clean, "--events", "no-such-logs")...).exits(1).complains("--events no-such-logs", "give a file or a folder")
	offline(t, append(clean, "--events", "cloudtrail")...).exits(1).complains("--offline forbids")
	offline(t, "drift", "--offline", "--plan", "-", "--events", "-").exits(1).complains("only once")
	offline(t, "audit", awsFixture, "--code-only", "--events", awsFixture+"/cloudtrail.json").exits(1).complains("--events takes more than the code")
}

func TestLogsAreNotReadWithNoDriftToExplain(t *testing.T) {
	t.Parallel()
	plan := refreshPlan(t)
	s := offline(t, "drift", "--offline", "--plan", plan, "--events", savedAs(t, "log.json", "damaged"), "--format", "json").exits(0).stack()
	wantEqual(t, "the search", s.EventSearch, nil)
}

func TestALogThatFailsDoesNotPassAsSearched(t *testing.T) {
	t.Parallel()
	whole := trailFile(scaling("ann", "web", "", 2), scaling("bob", "db", "", 1))
	plan := refreshPlan(t, scaledGroup("web", "us-east-1"), scaledGroup("db", "us-east-1"))
	args := []string{"drift", "--offline", "--plan", plan, "--events", savedAs(t, "log.json", whole[:len(whole)-20])}
	offline(t, args...).exits(1).shows("1 found, 1 not searched", "Not read in full:", "Not searched, as a log was not read in full: aws_autoscaling_group.o1 max_size")
	result := offline(t, append(args, "--format", "json")...).exits(1).complains("log.json", "the file is truncated: fetch it again")
	wantEqual(t, "status", result.report().Status, report.StatusIncomplete)
	wantEqual(t, "not found", result.stack().EventSearch.NotFound, nil)
	execute(t, nil, result.stdout, "merge", "-").exits(1).shows("Not read in full:")
}

func TestLogsOfAnotherPlaceSaySo(t *testing.T) {
	t.Parallel()
	plan := refreshPlan(t, scaledGroup("web", "eu-west-1"), driftedObject{"google_storage_bucket", `{"id":"site"}`, ""})
	offline(t, "drift", "--offline", "--plan", plan, "--events", awsFixture+"/cloudtrail.json").exits(2).shows(
		"Not found in these logs, as they have no record from AWS account 123456789012 in eu-west-1: aws_autoscaling_group.o0 max_size",
		"Not found in these logs, as they have no record from GCP: google_storage_bucket.o1")
}

func TestACallInSeveralSourcesCountsOnce(t *testing.T) {
	t.Parallel()
	call := scaling("ann", "web", "", 1)
	call.more = `"eventID":"e1",`
	envelope := `{"detail-type":"AWS API Call via CloudTrail","detail":` + call.String() + "}"
	s := offline(t, "drift", "--offline", "--plan", refreshPlan(t, scaledGroup("web", "us-east-1")), "--format", "json",
		"--events", savedAs(t, "trail.json", trailFile(call)), "--events", savedAs(t, "bus.jsonl", envelope)).exits(2).stack()
	wantEqual(t, "events", whoAndMatch(s.Drift[0]), []string{"ann value"})
	wantEqual(t, "logs", len(s.EventSearch.Logs), 2)
}

// Standard input can be read only once, so both stacks have events only if they share the reading.
func TestAFleetReadsTheLogsOnce(t *testing.T) {
	t.Parallel()
	web, db := refreshPlan(t, scaledGroup("web", "us-east-1")), refreshPlan(t, scaledGroup("db", "us-east-1"))
	r := execute(t, nil, trailFile(scaling("ann", "web", "", 1), scaling("bob", "db", "", 1)), "drift", web, db, "--offline", "--events", "-", "--format", "json").exits(2).report()
	wantEqual(t, "events", slices.Concat(whoAndMatch(r.Stacks[0].Drift[0]), whoAndMatch(r.Stacks[1].Drift[0])), []string{"ann value", "bob value"})
}

func TestEventsOfABundleSurviveMerge(t *testing.T) {
	t.Parallel()
	bundle := filepath.Join(t.TempDir(), "evidence.zip")
	offline(t, "capture", awsFixture, "--offline", "--plan", awsFixture+"/captured/plan-normal.json", "--output", bundle).exits(0)
	shard := offline(t, "audit", bundle, "--shard", "1/1", "--events", awsFixture+"/cloudtrail.json", "--format", "json").exits(0)
	merged := execute(t, nil, shard.stdout, "merge", "-", "--format", "json").exits(0).shows("oncall/dana").stack()
	wantEqual(t, "the search", merged.EventSearch, shard.stack().EventSearch)
	wantEqual(t, "events", entriesAt(merged, "aws_security_group.inline", "ingress")[0].Events, entriesAt(shard.stack(), "aws_security_group.inline", "ingress")[0].Events)
}

func TestTheTextsOfAnEventAreRedactedAndStayText(t *testing.T) {
	t.Parallel()
	open := portRule(inlineGroup, 22, "0.0.0.0/0")
	log := savedAs(t, "log.json", trailFile(
		by("with CANARY-oob-unmasked CANARY-oob-desc "+hostile, "ec2:AuthorizeSecurityGroupIngress", open), by("ann", "ec2:Authorize CANARY-sm "+hostile, open),
	))
	for _, format := range []string{"table", "markdown", "html"} {
		output := offline(t, awsWithEvents(log, "--format", format)...).exits(2).shows("INJECTED", "user/with (sensitive)").stdout
		if strings.Contains(output, "<img") && format == "html" || strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) }) {
			t.Errorf("markup or a control character got into the %s", format)
		}
	}
	plan := refreshPlan(t, scaledGroup("web", "us-east-1"))
	call := scaling(hostile, "web", "", 1)
	call.call += " " + hostile
	output := offline(t, "drift", "--offline", "--plan", plan, "--events", savedAs(t, "log.json", call.String()), "--format", "markdown").exits(2).shows("INJECTED").stdout
	staysText["markdown"](t, output)
}

func TestALongSessionIsShownByItsName(t *testing.T) {
	t.Parallel()
	const session = "arn:aws:sts::123456789012:assumed-role/AWSReservedSSO_AdministratorAccess_0123456789abcdef/ann@example.com"
	log := savedAs(t, "log.json", strings.Replace(scaling("ann", "web", "", 1).String(), awsUsers+"ann", session, 1))
	args := []string{"drift", "--offline", "--plan", refreshPlan(t, scaledGroup("web", "us-east-1")), "--events", log}
	offline(t, args...).exits(2).shows("ann@example.com as AWSReservedSSO_AdministratorAccess_0123456789abcdef in account 123456789012")
	offline(t, append(args, "--format", "markdown")...).exits(2).shows(session)
}

func TestTheTimeoutEndsASearch(t *testing.T) {
	t.Parallel()
	stalled, _ := io.Pipe()
	defer stalled.Close()
	var stdout, stderr strings.Builder
	args := []string{"drift", "--offline", "--plan", refreshPlan(t, scaledGroup("web", "us-east-1")), "--events", "-", "--timeout", "2s"}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	code := cli.Run(ctx, args, cli.Streams{In: stalled, Out: &stdout, Err: &stderr, Env: []string{}})
	outcome{t, code, stdout.String(), stderr.String()}.exits(1).complains("raise --timeout").shows("1 not searched")
	wantEqual(t, "the test's own limit", ctx.Err(), nil)
}

// trailEnv serves a trail on loopback, and returns an environment with credentials for it.
func trailEnv(t *testing.T, trail *storetest.Trail, key string) []string {
	server := httptest.NewServer(trail)
	t.Cleanup(server.Close)
	return []string{
		"HOME=" + t.TempDir(), "PATH=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=" + key, "AWS_SECRET_ACCESS_KEY=CANARY-secret-key",
		"AWS_REGION=ap-south-1", "AWS_ENDPOINT_URL_CLOUDTRAIL=" + server.URL,
	}
}

func TestTheServiceIsAskedWithinItsLimitForAllStacks(t *testing.T) {
	t.Parallel()
	calls := []trailCall{scaling("ann", "web", "eu-west-1", 70), scaling("bob", "db", "eu-west-1", 1), scaling("late", "db", "eu-west-1", -1),
		{who: "cy", call: "iam:DeleteRole", request: `{"roleName":"web"}`, region: "us-east-1", age: 3}}
	for i := range 60 {
		calls = append(calls, scaling("other", fmt.Sprint("group", i), "eu-west-1", 2+i))
	}
	trail := &storetest.Trail{Window: time.Second, AccessKey: "test"}
	for _, call := range calls {
		trail.Events = append(trail.Events, storetest.TrailEvent{Region: call.region, Time: plannedAt.Add(-time.Duration(call.age) * time.Minute), Record: call.String()})
	}
	role := driftedObject{"aws_iam_role", `{"id":"web","arn":"arn:aws:iam::123456789012:role/web"}`, ""}
	args := []string{"drift", refreshPlan(t, scaledGroup("web", "eu-west-1"), role), refreshPlan(t, scaledGroup("db", "eu-west-1")), "--events", "cloudtrail", "--format", "json"}
	r := execute(t, trailEnv(t, trail, "test"), "", args...).exits(2).report()
	var got []string
	for _, entry := range slices.Concat(r.Stacks[0].Drift, r.Stacks[1].Drift) {
		got = append(got, whoAndMatch(entry)...)
	}
	wantEqual(t, "events", got, []string{"ann value", "cy value", "bob value"})
	lookups, excess := trail.Lookups()
	wantEqual(t, "lookups", lookups, []string{"eu-west-1 ReadOnly=false", "eu-west-1 ReadOnly=false", "us-east-1 ReadOnly=false"})
	wantEqual(t, "requests over the limit", excess, 0)

	execute(t, trailEnv(t, &storetest.Trail{AccessKey: "test"}, "other"), "", args...).exits(1).complains("eu-west-1", "access was denied", "cloudtrail:LookupEvents")
}

// No fixture object lies in a cloud, so this shows only that a live run says so, and asks nothing.
func TestALiveStackOfAnotherProviderIsNotSearched(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + "resource \"fixture_object\" \"web\" {\n  name = \"web\"\n}\n"})
	s.Apply()
	s.Edit("web", func(object map[string]any) { object["tags"] = map[string]any{"Owner": "me"} })
	search := live(t, bin, s, "drift", "--events", savedAs(t, "log.json", "damaged")).exits(2).stack().EventSearch
	wantEqual(t, "logs, not found, not searched and no time", fmt.Sprint(len(search.Logs), len(search.NotFound), len(search.NotSearched), search.Until.IsZero()), "0 0 1 false")
}
