package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// These inputs are made up. The test provider has no two types for one object and no skip_destroy,
// and the Terraform that the tests install does not know lifecycle { destroy = false }.

// savedStack returns a folder with code and a state. Each object is "type.name", its attributes, and further members.
func savedStack(t *testing.T, code string, objects ...[3]string) string {
	var resources []string
	for _, object := range objects {
		typeName, name, _ := strings.Cut(object[0], ".")
		resources = append(resources, fmt.Sprintf(`{"mode": "managed", "type": %q, "name": %q, "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]",
			"instances": [{"attributes": %s %s}]}`, typeName, name, object[1], object[2]))
	}
	return folderOf(t, map[string]string{
		"main.tf": code + "\n", "terraform.tfstate": `{"version": 4, "serial": 1, "lineage": "l", "resources": [` + strings.Join(resources, ",") + `]}`,
	})
}

func TestOneObjectUnderTwoTypes(t *testing.T) {
	t.Parallel()
	const rule = `{"id": "sgrule-1", "type": "ingress", "security_group_id": "sg-1", "from_port": 443, "to_port": 443, "protocol": "tcp", "cidr_blocks": ["10.0.0.0/8"]}`
	const ruleArguments = "security_group_id = \"sg-1\"\nfrom_port = 443\nto_port = 443\nip_protocol = \"tcp\"\ncidr_ipv4 = \"10.0.0.0/8\""
	const attached = `{"id": "app-1", "role": "app", "policy_arn": "arn:read"}`
	for _, c := range []struct {
		old, attributes, created, arguments string
		same                                bool
	}{
		{"aws_security_group_rule", rule, "aws_vpc_security_group_ingress_rule", ruleArguments, true},
		{"aws_security_group_rule", rule, "aws_vpc_security_group_egress_rule", ruleArguments, false},
		{"aws_security_group_rule", rule, "aws_vpc_security_group_ingress_rule", strings.ReplaceAll(ruleArguments, "443", "80"), false},
		{"aws_iam_role_policy_attachment", attached, "aws_iam_policy_attachment", "name = \"x\"\nroles = [\"app\"]\npolicy_arn = \"arn:read\"", true},
		{"aws_alb", `{"id": "1", "name": "web"}`, "aws_lb", `name = "web"`, true},
		{"kubernetes_namespace", `{"id": "apps", "metadata": [{"name": "apps"}]}`, "kubernetes_namespace_v1", `metadata { name = "apps" }`, true},
		{"kubernetes_role", `{"id": "apps", "metadata": [{"name": "apps"}]}`, "kubernetes_cluster_role", `metadata { name = "apps" }`, false},
		{"local_file", `{"id": "1", "filename": "a.txt", "content": "a"}`, "local_sensitive_file", "filename = \"a.txt\"\ncontent = \"b\"", true},
		{"aws_iam_role_policy", `{"id": "app:read", "name": "read", "role": "app"}`, "aws_iam_policy", `name = "read"`, false},
		{"aws_iam_role", `{"id": "app", "name": "app"}`, "aws_iam_user", `name = "app"`, false},
	} {
		code := fmt.Sprintf("resource %q \"new\" {\n%s\n}", c.created, c.arguments)
		s := offline(t, "check", savedStack(t, code, [3]string{c.old + ".old", c.attributes}), "--offline", "--format", "json").stack()
		wantEqual(t, c.old+" is "+c.created, len(findingsOf(s, "destroy-undoes-create")) == 1, c.same)
		wantEqual(t, "a removed block is advised for "+c.old, strings.Contains(findingsOf(s, "destroy")[0].Fix, "removed {"), !c.same)
	}

	ordered := savedStack(t, `resource "aws_lb" "new" { name = "web" }`, [3]string{"aws_alb.old", `{"id": "1", "name": "web"}`, `, "dependencies": ["aws_lb.new"]`})
	offline(t, "check", ordered, "--offline").exits(0)
}

func TestAProvidersOwnSkipDestroy(t *testing.T) {
	t.Parallel()
	dir := savedStack(t, "", [3]string{"aws_cloudwatch_log_group.logs", `{"id": "5", "skip_destroy": true}`})
	run := offline(t, "check", dir, "--offline", "--format", "json").exits(0).shows("State has skip_destroy set")
	wantEqual(t, "findings", ruleAndAddress(run.stack()), []string{"destroy aws_cloudwatch_log_group.logs"})
}

func TestAPlanThatForgetsUnderTheUsualReasons(t *testing.T) {
	t.Parallel()
	change := func(address, actions, reason string) string {
		return fmt.Sprintf(`{"address": "aws_sqs_queue.%s", "mode": "managed", "type": "aws_sqs_queue", "name": "q", "action_reason": %q,
			"change": {"actions": [%s], "before": {"id": "1"}}}`, address, reason, actions)
	}
	plan := folderOf(t, map[string]string{"plan.json": `{"format_version": "1.2", "planned_values": {}, "resource_changes": [` + strings.Join([]string{
		change("a[0]", `"forget"`, "delete_because_count_index"), change("b", `"create", "forget"`, ""), change("c", `"forget"`, "delete_because_no_resource_config"),
	}, ",") + `]}`})
	wantEqual(t, "findings of a plan", ruleAndAddress(offline(t, "check", filepath.Join(plan, "plan.json"), "--format", "json").exits(0).stack()),
		[]string{"abandoned-object aws_sqs_queue.a[0]", "destroy aws_sqs_queue.b"})
}

func TestANamelessParentIsEditedAsItIsRenamed(t *testing.T) {
	t.Parallel()
	code := func(label, lines string) string {
		return fmt.Sprintf("resource \"aws_vpc\" %q {\n%s\n}\nresource \"aws_subnet\" \"in_%[1]s\" {\nvpc_id = aws_vpc.%[1]s.id\ncidr_block = \"10.0.1.0/24\"\n}", label, lines)
	}
	for lines, blocks := range map[string]int{
		"cidr_block = \"10.0.0.0/16\"\ntags = { Name = \"shop\", Team = \"web\" }":             2,
		"cidr_block = \"10.0.0.0/16\"\ntags = { Name = \"shop\" }\nenable_dns_support = false": 2,
		"cidr_block = \"10.0.0.0/20\"\ntags = { Name = \"other\" }\nenable_dns_support = true": 0,
	} {
		dir := savedStack(t, code("b", lines),
			[3]string{"aws_vpc.a", `{"id": "vpc-1", "cidr_block": "10.0.0.0/16", "tags": {"Name": "shop"}, "enable_dns_support": true}`},
			[3]string{"aws_subnet.in_a", `{"id": "subnet-1", "vpc_id": "vpc-1", "cidr_block": "10.0.1.0/24"}`, `, "dependencies": ["aws_vpc.a"]`})
		wantEqual(t, "blocks with "+lines, len(offline(t, "check", dir, "--offline", "--format", "json").stack().Moves), blocks)
	}
}
