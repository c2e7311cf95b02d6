package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/render"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// mutation is a call of fixtures/aws/mutate.py, and the entries of which it is the likeliest event, as "address path match".
type mutation struct {
	call, request string
	explains      []string
}

// mutations has the calls of that script in order, as CloudTrail logs them.
func mutations(t *testing.T) (all []mutation) {
	ids := map[string]string{}
	for _, change := range decoded(t, fileText(t, awsFixture+"/captured/plan-refresh-only.json")).(map[string]any)["resource_drift"].([]any) {
		members := change.(map[string]any)
		ids[members["address"].(string)], _ = members["change"].(map[string]any)["before"].(map[string]any)["id"].(string)
	}
	add := func(call, request string, explains ...string) { all = append(all, mutation{call, request, explains}) }
	tag := func(name string, keys ...string) {
		var items, explains []string
		for _, key := range keys {
			items, explains = append(items, fmt.Sprintf(`{"key":%q,"value":"oob"}`, key)), append(explains, fmt.Sprintf("aws_vpc.%s tags[%q] value", name, key))
		}
		if name == "tags_all_only" {
			explains = append(explains, `aws_vpc.tags_all_only tags_all["Owner"] value`)
		}
		add("ec2:CreateTags", fmt.Sprintf(`{"resourcesSet":{"items":[{"resourceId":%q}]},"tagSet":{"items":[%s]}}`, ids["aws_vpc."+name], strings.Join(items, ",")), explains...)
	}
	for _, name := range []string{"key", "key_added", "key_wrong_case"} {
		tag(name, "LastModified")
	}
	tag("key_mixed", "LastModified", "Owner")
	tag("dot", "Name")
	for _, name := range []string{"whole", "tags_all_only", "all"} {
		tag(name, "Owner")
	}
	tag("dt_tags", "Env")
	tag("dt_both", "Env")
	add("ec2:DeleteTags", `{"resourcesSet":{"items":[{"resourceId":"`+ids["aws_vpc.dt_removed"]+`"}]},"tagSet":{"items":[{"key":"Env"}]}}`, `aws_vpc.dt_removed tags_all["Env"] value`)
	add("ec2:DeleteVpc", `{"vpcId":"`+ids["aws_vpc.all_deleted"]+`"}`, "aws_vpc.all_deleted  value")
	add("ec2:ModifyVpcAttribute", `{"vpcId":"`+ids["aws_vpc.optcomputed"]+`","enableDnsHostnames":{"value":true}}`, "aws_vpc.optcomputed enable_dns_hostnames value")
	for _, name := range []string{"inline", "masked", "sibling"} {
		add("ec2:AuthorizeSecurityGroupIngress", portRule(ids["aws_security_group."+name], 22, "0.0.0.0/0"), "aws_security_group."+name+" ingress value")
	}
	add("ec2:CreateLaunchTemplateVersion", `{"CreateLaunchTemplateVersionRequest":{"LaunchTemplateName":"tmpl","VersionDescription":"oob",`+
		`"LaunchTemplateData":{"ImageId":"ami-12c6146b","InstanceType":"t3.micro"}}}`, "aws_launch_template.lt description value")
	add("autoscaling:UpdateAutoScalingGroup", `{"autoScalingGroupName":"web","desiredCapacity":3}`, "aws_autoscaling_group.web desired_capacity value")
	add("autoscaling:UpdateAutoScalingGroup", `{"autoScalingGroupName":"mixed","desiredCapacity":3,"maxSize":6,"launchTemplate":{"launchTemplateId":"`+ids["aws_launch_template.lt"]+`","version":"2"}}`,
		"aws_autoscaling_group.mixed desired_capacity value", "aws_autoscaling_group.mixed max_size value", "aws_autoscaling_group.mixed launch_template[0].version value")
	for name, path := range map[string]string{"masked": "value", "unmasked": "value", "write_only": "version"} {
		add("ssm:PutParameter", `{"name":"`+name+`","value":"HIDDEN_DUE_TO_SECURITY_REASONS","type":"SecureString","overwrite":true}`, "aws_ssm_parameter."+name+" "+path+" attribute")
	}
	add("secretsmanager:PutSecretValue", `{"secretId":"s","clientRequestToken":"0b6f8f0e-3c1d-4a55-9d0e-6f1f6d1c2b3a"}`, "aws_secretsmanager_secret_version.s version_stages object")
	trust := func(principal string) string {
		return value.Encode("{\n  \"Statement\": [{\"Principal\": " + principal + ", \"Action\": [\"sts:AssumeRole\"], \"Effect\": \"Allow\"}],\n  \"Version\": \"2012-10-17\"\n}")
	}
	add("iam:UpdateAssumeRolePolicy", `{"roleName":"reordered","policyDocument":`+trust(`{"Service": ["lambda.amazonaws.com", "ec2.amazonaws.com"]}`)+"}")
	add("iam:UpdateAssumeRolePolicy", `{"roleName":"trust","policyDocument":`+trust(`{"AWS": "*"}`)+"}", "aws_iam_role.trust assume_role_policy value")
	add("iam:PutRolePolicy", `{"roleName":"sibling","policyName":"rogue","policyDocument":`+
		value.Encode(`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}`)+"}", "aws_iam_role.sibling inline_policy value")
	add("iam:UpdateRole", `{"roleName":"defaults","description":"oob","maxSessionDuration":7200}`, "aws_iam_role.defaults description value", "aws_iam_role.defaults max_session_duration value")
	add("iam:UpdateRole", `{"roleName":"secret","description":"CANARY-oob-desc","maxSessionDuration":3600}`, "aws_iam_role.secret description value")
	add("iam:TagRole", `{"roleName":"secret","tags":[{"key":"Token","value":"CANARY-oob-tag"}]}`, `aws_iam_role.secret tags["Token"] value`)
	for name, scans := range map[string]bool{"nested": false, "nested_absent": true} {
		add("ecr:PutImageScanningConfiguration", fmt.Sprintf(`{"repositoryName":%q,"imageScanningConfiguration":{"scanOnPush":%t}}`, name, scans),
			"aws_ecr_repository."+name+" image_scanning_configuration[0].scan_on_push value")
	}
	add("ecr:DeleteRepository", `{"repositoryName":"replaced","force":false}`)
	add("ecr:CreateRepository", `{"repositoryName":"replaced","tags":[{"key":"Owner","value":"oob"}],"encryptionConfiguration":{"encryptionType":"KMS"}}`,
		"aws_ecr_repository.replaced encryption_configuration[0].encryption_type value", `aws_ecr_repository.replaced tags["Owner"] value`,
		"aws_ecr_repository.replaced encryption_configuration[0].kms_key object")
	add("sqs:SetQueueAttributes", `{"queueUrl":"`+ids["aws_sqs_queue.q"]+`","attributes":{"VisibilityTimeout":"99","Policy":"{}"}}`, "aws_sqs_queue.q visibility_timeout_seconds value")
	for name, resource := range map[string]string{"orphan": "", "forgotten": "", "code_caught_up": "", "code_third": "", "moved_drift": "aws_cloudwatch_log_group.new_drift",
		"svc-b.c": `module.svc["b.c"].aws_cloudwatch_log_group.this`} {
		if resource == "" {
			resource = "aws_cloudwatch_log_group." + name
		}
		add("logs:PutRetentionPolicy", `{"logGroupName":"`+name+`","retentionInDays":30}`, resource+" retention_in_days value")
	}
	add("logs:DeleteLogGroup", `{"logGroupName":"orphan_gone"}`, "aws_cloudwatch_log_group.orphan_gone  value")
	return all
}

// deliveredTrail has each mutation by a user of its own, in a folder as a trail delivers it. Each is
// repeated later where it cannot be the cause: denied, in another account, and after the plan.
func deliveredTrail(t *testing.T, all []mutation) string {
	const day = "AWSLogs/" + awsAccount + "/CloudTrail/us-east-1/2026/12/25/"
	files := map[string]string{
		"AWSLogs/" + awsAccount + "/CloudTrail-Digest/us-east-1/digest.json.gz": gzipped(t, `{"digestStartTime":"2026-12-25T05:00:00Z","logFiles":[{"s3Object":"0.json.gz"}]}`),
	}
	for i, m := range all {
		call := trailCall{who: fmt.Sprint("user", i), call: m.call, request: m.request, age: len(all) + 1 - i}
		denied, elsewhere, late := call, call, call
		denied.who, denied.age, denied.more = "denied", 0, `"errorCode":"AccessDenied",`
		elsewhere.who, elsewhere.age, elsewhere.account, elsewhere.request = "elsewhere", 0, "210987654321", strings.ReplaceAll(m.request, awsAccount, "210987654321")
		late.who, late.age = "late", -1
		files[fmt.Sprint(day, i, ".json.gz")] = gzipped(t, trailFile(late, denied, call, elsewhere))
	}
	return folderOf(t, files)
}

func TestEachChangeToTheAWSStackIsTracedToItsCall(t *testing.T) {
	t.Parallel()
	all := mutations(t)
	var want, got []string
	for i, m := range all {
		for _, explained := range m.explains {
			want = append(want, fmt.Sprint(explained, " by user", i))
		}
	}
	result := offline(t, awsWithEvents(deliveredTrail(t, all))...).exits(2)
	succeed(t, strictSchema(t).Validate(decoded(t, result.stdout)))
	s := result.stack()
	for _, entry := range s.Drift {
		for i, event := range entry.Events {
			who := strings.TrimPrefix(event.Actor, awsUsers)
			if i == 0 {
				got = append(got, fmt.Sprintf("%s %s %s by %s", entry.Address, entry.Path, event.Match, who))
			}
			if !strings.HasPrefix(who, "user") {
				t.Errorf("%s %s has an event by %s", entry.Address, entry.Path, who)
			}
		}
	}
	wantEqual(t, "the likeliest events", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
	wantEqual(t, "not found", s.EventSearch.NotFound, []report.Unattributed{{Place: report.Place{Address: "aws_cloudwatch_log_group.code_only", Path: "retention_in_days"}}})
	wantEqual(t, "not searched", s.EventSearch.NotSearched, []report.Unattributed{{Place: report.Place{Address: "local_file.f"}, Why: "it has no identifier in AWS, GCP or Azure"}})
	log := s.EventSearch.Logs[0]
	wantEqual(t, "the log", fmt.Sprint(log.Complete, log.Records, log.OtherFiles, log.From, log.To),
		fmt.Sprint(true, 4*len(all), 1, plannedAt.Add(-time.Duration(len(all)+1)*time.Minute), plannedAt.Add(time.Minute)))
	for _, format := range render.Names() { // execute looks for the secrets
		offline(t, awsWithEvents(log.Source, "--format", format)...).exits(2)
	}
}

func TestTheSampleTrailNamesWhoOpenedPort22(t *testing.T) {
	t.Parallel()
	const sample = awsFixture + "/cloudtrail.json"
	events := entriesAt(offline(t, awsWithEvents(sample)...).exits(2).stack(), "aws_security_group.inline", "ingress")[0].Events
	const roles, action = "arn:aws:sts::123456789012:assumed-role/", "AuthorizeSecurityGroupIngress"
	wantEqual(t, "events", events, []report.Event{
		{Time: time.Date(2026, 12, 25, 5, 17, 2, 0, time.UTC), Actor: roles + "oncall/dana", Action: action, Source: "203.0.113.7", Via: "console", Match: report.MatchValue},
		{Time: time.Date(2026, 12, 25, 5, 13, 10, 0, time.UTC), Actor: roles + "deploy/ci", Action: action, Source: "198.51.100.20", Via: "terraform", Match: report.MatchAttribute},
	})
	for _, format := range []string{"table", "markdown", "html"} {
		offline(t, awsWithEvents(sample, "--format", format, "--values", "none")...).exits(2).shows("Who changed it", "3 found", "2026-12-25 05:17:02", "oncall/dana",
			action+" from 203.0.113.7 via console", "Not found in these logs", "8 records from 2026-12-25 05:13:10 to 2026-12-25 05:19:15 UTC")
	}
}
