package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// matchCase has an object with one change, and the events that some records give it as "actor match".
type matchCase struct {
	object  driftedObject
	records []string
	want    []string
}

func runMatchCases(t *testing.T, cases map[string]matchCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			log := savedAs(t, "log.json", strings.Join(c.records, "\n"))
			s := offline(t, "drift", "--offline", "--plan", refreshPlan(t, c.object), "--events", log, "--format", "json").exits(2).stack()
			wantEqual(t, "entries", len(s.Drift), 1)
			wantEqual(t, "events", whoAndMatch(s.Drift[0]), c.want)
		})
	}
}

// newestLast makes records of calls, each a minute after the one before, so that recency favours the last.
func newestLast(calls ...trailCall) []string {
	for i := range calls {
		calls[i].age = len(calls) - i
	}
	return report.Texts(calls)
}

func by(who, call, request string) trailCall {
	return trailCall{who: who, call: call, request: request}
}

func TestWhichCloudTrailRecordsExplainAChange(t *testing.T) {
	t.Parallel()
	const (
		authorize = "ec2:AuthorizeSecurityGroupIngress"
		group     = `{"id":"sg-0a1b","name":"web","arn":"arn:aws:ec2:us-east-1:123456789012:security-group/sg-0a1b","vpc_id":"vpc-77aa","ingress":[%s]}`
		ssh       = `{"from_port":22,"to_port":22,"protocol":"tcp","self":false,"cidr_blocks":[%s]}`
		role      = `{"id":"web","name":"web","arn":"arn:aws:iam::123456789012:role/web","description":"old"}`
		vpc       = `{"id":"vpc-77aa","arn":"arn:aws:ec2:us-east-1:123456789012:vpc/vpc-77aa","tags":{"Owner":"team"}}`
		records   = `{"hostedZoneId":"Z0123456789ABC","changeBatch":{"changes":[{"action":"UPSERT","resourceRecordSet":{"name":%q,"type":"A","tTL":60}}]}}`
		scaling   = `{"id":"web","name":"web","arn":"arn:aws:autoscaling:us-east-1:123456789012:autoScalingGroup:1:autoScalingGroupName/web","max_size":4}`
	)
	world, private := fmt.Sprintf(ssh, `"0.0.0.0/0"`), fmt.Sprintf(ssh, `"10.0.0.0/8"`)
	opened := driftedObject{"aws_security_group", fmt.Sprintf(group, ""), `{"ingress":[` + world + `]}`}
	open := portRule("sg-0a1b", 22, "0.0.0.0/0")
	tags := func(id, key, text string) string {
		return fmt.Sprintf(`{"resourcesSet":{"items":[{"resourceId":%q}]},"tagSet":{"items":{"key":%q,"value":%q}}}`, id, key, text)
	}
	runMatchCases(t, map[string]matchCase{
		"the value, then the attribute, then the object": {opened, newestLast(
			by("ann", authorize, open), by("bob", authorize, portRule("sg-0a1b", 80, "0.0.0.0/0")), by("old", "ec2:CreateTags", tags("sg-0a1b", "a", "b")),
			by("cy", "ec2:AuthorizeSecurityGroupEgress", open),
		), []string{"ann value", "bob attribute", "cy object"}},
		"the newer of equals, and Terraform after people": {opened, newestLast(
			by("ann", authorize, open), by("bob", authorize, `{"groupName":"web","ipProtocol":"tcp","fromPort":22,"toPort":22,"cidrIp":"0.0.0.0/0"}`),
			trailCall{who: "ci", call: authorize, request: open, agent: terraformAgent},
		), []string{"bob value", "ann value", "ci value"}},
		"a removal does not add": {opened, newestLast(by("ann", authorize, open), by("bob", "ec2:RevokeSecurityGroupIngress", open)), []string{"ann value", "bob attribute"}},
		"an addition does not remove": {driftedObject{"aws_security_group", fmt.Sprintf(group, world), `{"ingress":[]}`},
			newestLast(by("ann", "ec2:RevokeSecurityGroupIngress", open), by("bob", authorize, open)), []string{"ann value", "bob attribute"}},
		"a range that joins a rule": {driftedObject{"aws_security_group", fmt.Sprintf(group, private), `{"ingress":[` + fmt.Sprintf(ssh, `"10.0.0.0/8","0.0.0.0/0"`) + `]}`},
			newestLast(by("ann", authorize, open), by("bob", authorize, portRule("sg-0a1b", 22, "10.0.0.0/8"))), []string{"ann value", "bob attribute"}},
		"look-alikes and references": {opened, newestLast(
			by("longer", authorize, portRule("sg-0a1b2", 22, "0.0.0.0/0")), by("shorter", authorize, portRule("sg-0a1", 22, "0.0.0.0/0")),
			by("vpc", "ec2:ModifyVpcAttribute", `{"vpcId":"vpc-77aa"}`), by("tag", "ec2:CreateTags", tags("i-0123", "Group", "sg-0a1b")),
			by("source", authorize, strings.Replace(portRule("sg-ffff", 22, "0.0.0.0/0"), `"groups":{}`, `"groups":{"items":[{"groupId":"sg-0a1b"}]}`, 1)),
			by("user", "ec2:RunInstances", `{"groupSet":{"items":[{"groupId":"sg-0a1b"}]}}`), by("iam", "iam:UpdateGroup", `{"groupName":"web"}`),
			by("other vpc", "ec2:CreateSecurityGroup", `{"groupName":"web","vpcId":"vpc-0000"}`), by("rds", "rds:ModifyDBInstance", `{"vpcSecurityGroupIds":["sg-0a1b"]}`),
		), nil},
		"calls that changed nothing": {opened, newestLast(
			by("no flag", "ec2:DescribeSecurityGroups", open), trailCall{who: "read", call: "ec2:ExportSecurityGroup", request: open, more: `"readOnly":true,`},
			trailCall{who: "denied", call: authorize, request: open, more: `"errorCode":"Client.UnauthorizedOperation",`},
			by("dry", authorize, `{"dryRun":true,`+open[1:]),
		), nil},
		"a role and its namesakes": {driftedObject{"aws_iam_role", role, `{"description":"new"}`}, newestLast(
			trailCall{who: "ann", call: "iam:UpdateRole", request: `{"roleName":"web","description":"new"}`, region: "eu-west-1"},
			by("group", "iam:UpdateGroup", `{"groupName":"web"}`), by("policy", "iam:PutRolePolicy", `{"roleName":"db","policyName":"web"}`),
			by("ecr", "ecr:CreateRepository", `{"repositoryName":"web"}`), by("sts", "sts:AssumeRole", `{"roleArn":"arn:aws:iam::123456789012:role/web"}`),
			trailCall{who: "account", call: "iam:UpdateRole", request: `{"roleName":"web","description":"new"}`, account: "210987654321"},
		), []string{"ann value"}},
		"a managed policy and an inline one": {driftedObject{"aws_iam_policy", `{"id":"arn:aws:iam::123456789012:policy/p","arn":"arn:aws:iam::123456789012:policy/p","name":"p","policy":"{\"Action\":\"s3:Get\"}"}`, `{"policy":"{\"Action\":\"*\"}"}`},
			newestLast(
				by("ann", "iam:CreatePolicyVersion", `{"policyArn":"arn:aws:iam::123456789012:policy/p","policyDocument":"{ \"Action\": \"*\" }"}`),
				by("inline", "iam:PutRolePolicy", `{"roleName":"db","policyName":"p","policyDocument":"{\"Action\":\"*\"}"}`),
			), []string{"ann value"}},
		"a number under its own name and region": {driftedObject{"aws_autoscaling_group", scaling, `{"max_size":6}`}, newestLast(
			by("ann", "autoscaling:UpdateAutoScalingGroup", `{"autoScalingGroupName":"web","maxSize":6.0}`),
			by("bob", "autoscaling:UpdateAutoScalingGroup", `{"autoScalingGroupName":"web","minSize":6}`),
			trailCall{who: "region", call: "autoscaling:UpdateAutoScalingGroup", request: `{"autoScalingGroupName":"web","maxSize":6}`, region: "eu-west-1"},
		), []string{"ann value", "bob object"}},
		"a tag of the object itself": {driftedObject{"aws_vpc", vpc, `{"tags":{"Owner":"me"}}`}, newestLast(
			by("ann", "tagging:TagResources", `{"resourceARNList":["arn:aws:ec2:us-east-1:123456789012:vpc/vpc-77aa"],"tags":{"Owner":"me"}}`),
			by("bob", "ec2:CreateTags", tags("vpc-77aa", "Owner", "ME")), by("cy", "ec2:CreateTags", tags("vpc-77aa", "Team", "me")),
			by("subnet", "ec2:CreateSubnet", `{"vpcId":"vpc-77aa","tagSpecificationSet":{"items":[{"tags":[{"key":"Owner","value":"me"}]}]}}`),
		), []string{"ann value", "bob attribute", "cy object"}},
		"a deletion": {driftedObject{"aws_vpc", vpc, ""}, newestLast(by("ann", "ec2:DeleteVpc", `{"vpcId":"vpc-77aa"}`), by("bob", "ec2:DeleteTags", tags("vpc-77aa", "a", "b"))),
			[]string{"ann value", "bob object"}},
		"an object with no ARN": {driftedObject{"aws_nat_gateway", `{"id":"nat-0a1b2c","subnet_id":"subnet-0a1b"}`, ""}, newestLast(
			by("ann", "ec2:DeleteNatGateway", `{"DeleteNatGatewayRequest":{"NatGatewayId":"nat-0a1b2c"}}`), by("route", "ec2:CreateRoute", `{"routeTableId":"rtb-0a1b","natGatewayId":"nat-0a1b2c"}`),
		), []string{"ann value"}},
		"a setting of a bucket": {driftedObject{"aws_s3_bucket_public_access_block", `{"id":"logs-2026","bucket":"logs-2026","block_public_acls":true}`, `{"block_public_acls":false}`}, newestLast(
			by("ann", "s3:PutBucketPublicAccessBlock", `{"bucketName":"logs-2026","PublicAccessBlockConfiguration":{"BlockPublicAcls":false,"BlockPublicPolicy":true}}`),
			by("bob", "s3:PutBucketPublicAccessBlock", `{"bucketName":"logs-2026","PublicAccessBlockConfiguration":{"BlockPublicAcls":true,"BlockPublicPolicy":false}}`),
			by("target", "s3:PutBucketLogging", `{"bucketName":"site","BucketLoggingStatus":{"LoggingEnabled":{"TargetBucket":"logs-2026"}}}`),
			trailCall{who: "data", call: "s3:PutObject", request: `{"bucketName":"logs-2026","key":"a"}`, more: `"readOnly":false,"eventCategory":"Data",`},
		), []string{"ann value", "bob attribute"}},
		"an id made of parts": {driftedObject{"aws_iam_role_policy", `{"id":"web:logs","role":"web","name":"logs"}`, ""}, newestLast(
			by("ann", "iam:DeleteRolePolicy", `{"roleName":"web","policyName":"logs"}`), by("role", "iam:DeleteRolePolicy", `{"roleName":"db","policyName":"logs"}`),
			by("policy", "iam:DeleteRolePolicy", `{"roleName":"web","policyName":"s3"}`),
		), []string{"ann value"}},
		"an id that Terraform made up": {driftedObject{"aws_security_group_rule", `{"id":"sgrule-123456","security_group_id":"sg-0a1b","from_port":22}`, ""}, newestLast(
			by("ann", "ec2:RevokeSecurityGroupIngress", open), by("port", "ec2:RevokeSecurityGroupIngress", portRule("sg-0a1b", 80, "0.0.0.0/0")),
		), []string{"ann value"}},
		"a record in a zone": {driftedObject{"aws_route53_record", `{"id":"Z0123456789ABC_www.example.com_A","zone_id":"Z0123456789ABC","name":"www.example.com","type":"A","ttl":300}`, `{"ttl":60}`}, newestLast(
			by("ann", "route53:ChangeResourceRecordSets", fmt.Sprintf(records, "www.example.com.")), by("name", "route53:ChangeResourceRecordSets", fmt.Sprintf(records, "api.example.com.")),
		), []string{"ann value"}},
		"a name within a cluster": {driftedObject{"aws_ecs_service", `{"id":"arn:aws:ecs:us-east-1:123456789012:service/prod/web","arn":"arn:aws:ecs:us-east-1:123456789012:service/prod/web",` +
			`"name":"web","cluster":"arn:aws:ecs:us-east-1:123456789012:cluster/prod","desired_count":2}`, `{"desired_count":5}`}, newestLast(
			by("ann", "ecs:UpdateService", `{"cluster":"prod","service":"web","desiredCount":5}`), by("cluster", "ecs:UpdateService", `{"cluster":"test","service":"web","desiredCount":5}`),
		), []string{"ann value"}},
		"a setting that is taken away": {driftedObject{"aws_cloudwatch_log_group", `{"id":"app","name":"app","arn":"arn:aws:logs:us-east-1:123456789012:log-group:app:*","retention_in_days":7}`, `{"retention_in_days":0}`},
			newestLast(by("ann", "logs:DeleteRetentionPolicy", `{"logGroupName":"app"}`), by("stream", "logs:CreateLogStream", `{"logGroupName":"app","logStreamName":"a"}`)), []string{"ann value"}},
		"an object that only the resources name": {driftedObject{"aws_kms_key", `{"id":"1234abcd-12ab-34cd-56ef-1234567890ab","arn":"arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab","enable_key_rotation":true}`, `{"enable_key_rotation":false}`},
			newestLast(trailCall{who: "ann", call: "kms:DisableKeyRotation", request: `{"keyId":"alias/app"}`, more: `"resources":[{"ARN":"arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab"}],`}),
			[]string{"ann value"}},
	})
}

// gcpEntry has in operation and status the members of those objects, if any.
func gcpEntry(who, method, resource, request, operation, status string, age int) string {
	service := "compute"
	if !strings.Contains(method, ".compute.") {
		service, _, _ = strings.Cut(method, ".")
	}
	return fmt.Sprintf(`{"insertId":"%s%d","logName":"projects/shop/logs/cloudaudit.googleapis.com%%2Factivity","operation":{%s},"timestamp":%q,"resource":{"labels":{"project_id":"shop"}},`+
		`"protoPayload":{"serviceName":"%s.googleapis.com","methodName":%q,"resourceName":%q,"authenticationInfo":{"principalEmail":%[1]q},"request":%[8]s,"status":{%[9]s}}}`,
		who, age, operation, minutesEarlier(age), service, method, resource, request, status)
}

func TestWhichGCPEntriesExplainAChange(t *testing.T) {
	t.Parallel()
	const name, patch, open = "projects/shop/global/firewalls/ssh", "v1.compute.firewalls.patch", `{"sourceRanges":["0.0.0.0/0"]}`
	const recorded = `{"id":"` + name + `","name":"ssh","project":"shop","self_link":"https://www.googleapis.com/compute/v1/` + name + `","source_ranges":["10.0.0.0/8"],` +
		`"network":"https://www.googleapis.com/compute/v1/projects/shop/global/networks/main"}`
	firewall := driftedObject{"google_compute_firewall", recorded, `{"source_ranges":["0.0.0.0/0"]}`}
	single := func(who, method, resource, request string) string {
		return gcpEntry(who, method, resource, request, "", "", 5)
	}
	runMatchCases(t, map[string]matchCase{
		"the first entry has the request and the last the outcome": {firewall, []string{
			gcpEntry("bob", patch, name, "{}", `"id":"2","last":true`, `"code":3`, 1), gcpEntry("bob", patch, name, open, `"id":"2","first":true`, "", 2),
			gcpEntry("ann", patch, name, open, `"id":"1","first":true`, "", 4), gcpEntry("ann", patch, name, "{}", `"id":"1","last":true`, "", 3),
			gcpEntry("cy", patch, name, `{"sourceRanges":["10.1.0.0/16"]}`, `"id":"3","first":true,"last":true`, "", 1),
		}, []string{"ann value", "cy attribute"}},
		"look-alikes and calls that changed nothing": {firewall, []string{
			single("longer", patch, name+"2", open), single("project", patch, "projects/other/global/firewalls/ssh", open), single("read", "v1.compute.firewalls.get", name, "{}"),
			single("network", "v1.compute.networks.patch", "projects/shop/global/networks/main", "{}"), single("dry", patch, name, `{"validateOnly":true}`),
			gcpEntry("denied", patch, name, open, "", `"code":7`, 1),
		}, nil},
		"a deletion": {driftedObject{"google_compute_firewall", recorded, ""}, []string{single("ann", "v1.compute.firewalls.delete", name, "{}"), single("bob", patch, name, open)},
			[]string{"ann value", "bob object"}},
		"an instance of one service": {driftedObject{"google_sql_database_instance", `{"id":"db","project":"shop","self_link":"https://sqladmin.googleapis.com/sql/v1beta4/projects/shop/instances/db","settings":[{"tier":"a"}]}`, `{"settings":[{"tier":"b"}]}`},
			[]string{single("ann", "cloudsql.instances.update", "instances/db", `{"body":{"settings":{"tier":"b"}}}`), single("vm", "v1.compute.instances.stop", "projects/shop/zones/z/instances/db", "{}")},
			[]string{"ann value"}},
		"a bucket": {driftedObject{"google_storage_bucket", `{"id":"site","name":"site","project":"shop","storage_class":"STANDARD"}`, `{"storage_class":"NEARLINE"}`},
			[]string{single("ann", "storage.buckets.update", "projects/_/buckets/site", "null"), single("object", "storage.objects.create", "projects/_/buckets/site/objects/a", "null")},
			[]string{"ann object"}},
		"a project's policy": {driftedObject{"google_project_iam_binding", `{"id":"shop/roles/owner","project":"shop","role":"roles/owner","members":["user:a@example.com"]}`, `{"members":["user:a@example.com","user:eve@example.com"]}`},
			[]string{
				single("ann", "cloudresourcemanager.SetIamPolicy", "projects/shop", `{"policy":{"bindings":[{"role":"roles/owner","members":["user:eve@example.com"]}]}}`),
				single("other", "cloudresourcemanager.UpdateProject", "projects/shop", "{}"),
			}, []string{"ann value"}},
	})
}

// azureRecord is in the schema of the API. The caller stands for the correlation id too.
func azureRecord(who, operation, resource, status, body string, age int) string {
	return fmt.Sprintf(`{"caller":%q,"correlationId":%[1]q,"category":{"value":"Administrative"},"eventTimestamp":%q,"operationName":{"value":%q},"resourceId":%q,`+
		`"status":{"value":%q},"properties":{"requestbody":%s}}`, who, minutesEarlier(age), operation, resource, status, value.Encode(body))
}

func TestWhichAzureRecordsExplainAChange(t *testing.T) {
	t.Parallel()
	const (
		group, kind = "/subscriptions/s1/resourceGroups/Shop", "Microsoft.Network/networkSecurityGroups"
		id          = group + "/providers/" + kind + "/web"
		recorded    = `{"id":"` + id + `","name":"web","security_rule":[],"tags":{"env":"prod"}}`
		writeRule   = kind + "/securityRules/write"
		body        = `{"properties":{"access":"Allow","destinationPortRange":"22","sourceAddressPrefix":"*"}}`
		rule        = `{"id":"` + id + `/securityRules/ssh","name":"ssh","destination_port_range":"23"}`
	)
	opened := driftedObject{"azurerm_network_security_group", recorded, `{"security_rule":[{"name":"ssh","access":"Allow","destination_port_range":"22","source_address_prefix":"*"}]}`}
	done := func(who, operation, resource, body string) string {
		return azureRecord(who, operation, resource, "Succeeded", body, 5)
	}
	runMatchCases(t, map[string]matchCase{
		"a child, with its request in the first record": {opened, []string{
			azureRecord("ann", writeRule, strings.ToUpper(id+"/securityRules/ssh"), "Succeeded", "", 8), azureRecord("ann", writeRule, id+"/securityRules/ssh", "Started", body, 9),
			done("bob", strings.ToUpper(writeRule), strings.ToUpper(id+"/securityRules/http"), ""),
			azureRecord("failed", writeRule, id+"/securityRules/ssh", "Accepted", body, 2), azureRecord("failed", writeRule, id+"/securityRules/ssh", "Failed", "", 1),
			azureRecord("unfinished", writeRule, id+"/securityRules/ssh", "Started", body, 1),
		}, []string{"ann value", "bob attribute"}},
		"look-alikes and reads": {opened, []string{
			done("malformed", kind+"/write", "/a/../../providers/b/c/../../../d/e", ""),
			done("longer", kind+"/write", id+"2", body), done("group", "Microsoft.Resources/subscriptions/resourceGroups/write", group, "{}"),
			done("read", kind+"/listKeys/action", id, ""), done("lock", "Microsoft.Authorization/locks/write", id+"/providers/Microsoft.Authorization/locks/a", ""),
			strings.Replace(done("policy", "Microsoft.Authorization/policies/audit/action", id, ""), "Administrative", "Policy", 1),
		}, nil},
		"a tag": {driftedObject{"azurerm_network_security_group", recorded, `{"tags":{"env":"test"}}`}, []string{
			done("ann", "Microsoft.Resources/tags/write", id+"/providers/Microsoft.Resources/tags/default", `{"properties":{"tags":{"env":"test"}}}`),
		}, []string{"ann value"}},
		"a group is not what lies in it": {driftedObject{"azurerm_resource_group", `{"id":"` + group + `","tags":{"env":"prod"}}`, `{"tags":{"env":"test"}}`},
			[]string{done("member", kind+"/write", id, `{"tags":{"env":"test"}}`)}, nil},
		"a deletion with the group": {driftedObject{"azurerm_network_security_group", recorded, ""}, []string{
			done("ann", "Microsoft.Resources/subscriptions/resourceGroups/delete", group, ""), done("bob", kind+"/securityRules/delete", id+"/securityRules/ssh", ""),
		}, []string{"ann value", "bob object"}},
		"a child that is written with its parent": {driftedObject{"azurerm_network_security_rule", rule, `{"destination_port_range":"22"}`}, []string{
			done("ann", kind+"/write", id, `{"properties":{"securityRules":[{"name":"ssh","properties":{"destinationPortRange":"22"}}]}}`),
			done("sibling", writeRule, id+"/securityRules/http", body),
		}, []string{"ann value"}},
	})
}
