package drift_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/drift"
)

// The values are those of the AWS provider 6.46.0 against moto, with shorter ids
// and without the attributes that play no part.

// siblingCase is a parent with one changed attribute, and the objects around it.
type siblingCase struct {
	name string
	// parent is a type, and attributes holds the unchanged ones as JSON members.
	parent, attributes       string
	attribute, before, after string
	// others holds JSON members by address.
	others map[string]string
	// by lists the names of the siblings that account for a part of the change.
	by string
	// rogue is set where a part is left over.
	rogue bool
}

func (c siblingCase) plan(t *testing.T) *drift.Plan {
	t.Helper()
	address := c.parent + ".parent"
	side := func(v string) string { return fmt.Sprintf(`{%s, %q: %s}`, c.attributes, c.attribute, v) }
	resources := []string{fmt.Sprintf(`{"address": %q, "provider_name": "aws", "values": %s}`, address, side(c.after))}
	for _, other := range slices.Sorted(maps.Keys(c.others)) {
		resources = append(resources, fmt.Sprintf(`{"address": %q, "values": {%s}, "depends_on": [%q]}`, other, c.others[other], address))
	}
	plan, err := drift.ReadPlan(strings.NewReader(fmt.Sprintf(`{"format_version": "1.2", "planned_values": {},
		"resource_drift": [{"address": %q, "change": {"actions": ["update"], "before": %s, "after": %s}}],
		"prior_state": {"values": {"root_module": {"resources": [%s]}}}}`, address, side(c.before), side(c.after), strings.Join(resources, ","))))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// setSchemas says that the collections in the cases are sets.
var setSchemas = func() *tfjson.ProviderSchemas {
	set := &tfjson.SchemaBlockType{NestingMode: tfjson.SchemaNestingModeSet, Block: &tfjson.SchemaBlock{}}
	schema := &tfjson.Schema{Block: &tfjson.SchemaBlock{NestedBlocks: map[string]*tfjson.SchemaBlockType{"ingress": set, "inline_policy": set}}}
	return &tfjson.ProviderSchemas{Schemas: map[string]*tfjson.ProviderSchema{
		"aws": {ResourceSchemas: map[string]*tfjson.Schema{"aws_security_group": schema, "aws_iam_role": schema}},
	}}
}()

// checkSiblings runs each case with and without a schema.
func checkSiblings(t *testing.T, cases []siblingCase) {
	t.Helper()
	for _, c := range cases {
		for _, schemas := range []*tfjson.ProviderSchemas{setSchemas, nil} {
			var by []string
			rogue := false
			for _, change := range drift.Classify(drift.Input{Refresh: c.plan(t), Schemas: schemas}).Changes {
				rogue = rogue || change.Outside()
				for _, sibling := range change.Siblings {
					by = append(by, sibling.Name)
				}
			}
			slices.Sort(by)
			got := strings.Join(slices.Compact(by), " ")
			// Without a schema, what is left over may take the siblings' share with it.
			if rogue != c.rogue || got != c.by && (schemas != nil || !rogue) {
				t.Errorf("%s (schema: %t): siblings %q, left over %t; want %q, %t", c.name, schemas != nil, got, rogue, c.by, c.rogue)
			}
		}
	}
}

func TestSiblingsOfASecurityGroup(t *testing.T) {
	rule := func(protocol string, port int, cidrs, groups string, self bool) string {
		return fmt.Sprintf(`[{"protocol": %q, "from_port": %[2]d, "to_port": %[2]d, "cidr_blocks": [%s], "security_groups": [%s],
			"self": %t, "description": "", "ipv6_cidr_blocks": []}]`, protocol, port, cidrs, groups, self)
	}
	const (
		a, b, open = `"10.1.0.0/16"`, `"10.2.0.0/16"`, `"0.0.0.0/0"`
		group      = `"security_group_id": "sg-1", "description": null, `
		https      = group + `"from_port": 443, "to_port": 443, `
	)
	styles := map[string]map[string]string{
		"one rule each": {
			"aws_vpc_security_group_ingress_rule.a":    https + `"ip_protocol": "tcp", "cidr_ipv4": ` + a,
			"aws_vpc_security_group_ingress_rule.b":    https + `"ip_protocol": "tcp", "cidr_ipv4": ` + b,
			"aws_vpc_security_group_ingress_rule.self": https + `"ip_protocol": "tcp", "referenced_security_group_id": "sg-1"`,
			"aws_vpc_security_group_ingress_rule.peer": https + `"ip_protocol": "tcp", "referenced_security_group_id": "sg-2"`,
			"aws_vpc_security_group_ingress_rule.ping": group + `"ip_protocol": "icmp", "from_port": -1, "to_port": -1, "cidr_ipv4": ` + a,
			"aws_vpc_security_group_egress_rule.out":   group + `"ip_protocol": "-1", "from_port": null, "to_port": null, "cidr_ipv4": ` + open,
		},
		"old style": {
			"aws_security_group_rule.a":    https + `"type": "ingress", "protocol": "tcp", "self": false, "cidr_blocks": [` + a + `]`,
			"aws_security_group_rule.b":    https + `"type": "ingress", "protocol": "tcp", "self": false, "cidr_blocks": [` + b + `]`,
			"aws_security_group_rule.self": https + `"type": "ingress", "protocol": "tcp", "self": true, "cidr_blocks": null`,
			"aws_security_group_rule.peer": https + `"type": "ingress", "protocol": "tcp", "self": false, "source_security_group_id": "sg-2"`,
			"aws_security_group_rule.ping": group + `"type": "ingress", "protocol": "icmp", "from_port": -1, "to_port": -1, "cidr_blocks": [` + a + `]`,
			"aws_security_group_rule.out":  group + `"type": "egress", "protocol": "-1", "from_port": 0, "to_port": 0, "cidr_blocks": [` + open + `]`,
		},
	}
	for style, others := range styles {
		in := func(name, before, after, by string, rogue bool) siblingCase {
			return siblingCase{style + "/" + name, "aws_security_group", `"id": "sg-1", "egress": []`, "ingress", before, after, others, by, rogue}
		}
		checkSiblings(t, []siblingCase{
			in("folded", "[]", rule("tcp", 443, a+","+b, `"sg-2"`, true), "a b peer self", false),
			in("self alone", "[]", rule("tcp", 443, "", "", true), "self", false),
			in("one more folded in", rule("tcp", 443, a, "", false), rule("tcp", 443, a+","+b, "", false), "a b", false),
			in("one source lost", rule("tcp", 443, a+","+open, "", false), rule("tcp", 443, a, "", false), "a", true),
			in("ping", "[]", rule("icmp", -1, a, "", false), "ping", false),
			in("all traffic from the source of a ping", "[]", rule("-1", 0, a, "", false), "", true),
			in("open ingress beside open egress", "[]", rule("-1", 0, open, "", false), "", true),
			in("rogue source on a managed port", "[]", rule("tcp", 443, a+`,"203.0.113.0/24"`, "", false), "", true),
			in("rogue self", "[]", rule("icmp", -1, a, "", true), "", true),
			in("rogue protocol", "[]", rule("udp", 443, a, "", false), "", true),
			{style + "/open egress", "aws_security_group", `"id": "sg-1", "ingress": []`, "egress", "[]", rule("-1", 0, open, "", false), others, "out", false},
		})
	}
}

func TestSiblingsOfANetwork(t *testing.T) {
	const (
		https = `[{"action": "allow", "cidr_block": "10.0.0.0/8", "from_port": 443, "to_port": 443, "protocol": "6", "rule_no": 100}]`
		open  = `[{"action": "allow", "cidr_block": "0.0.0.0/0", "from_port": 0, "to_port": 0, "protocol": "-1", "rule_no": 200}]`
		entry = `"network_acl_id": "acl-1", "rule_action": "allow", `
	)
	rules := map[string]string{
		"aws_network_acl_rule.in":       entry + `"egress": false, "cidr_block": "10.0.0.0/8", "from_port": 443, "to_port": 443, "protocol": "6", "rule_number": 100`,
		"aws_network_acl_rule.out":      entry + `"egress": true, "cidr_block": "0.0.0.0/0", "from_port": null, "to_port": null, "protocol": "-1", "rule_number": 200`,
		"aws_network_acl_association.a": `"network_acl_id": "acl-1", "subnet_id": "subnet-1"`,
	}
	acl := func(name, attribute, other, after, by string, rogue bool) siblingCase {
		return siblingCase{name, "aws_network_acl", `"id": "acl-1", "` + other + `": []`, attribute, "[]", after, rules, by, rogue}
	}
	routes := map[string]string{
		"aws_route.v4": `"route_table_id": "rtb-1", "gateway_id": "igw-1", "destination_cidr_block": "0.0.0.0/0"`,
		"aws_route.v6": `"route_table_id": "rtb-1", "gateway_id": "igw-1", "destination_ipv6_cidr_block": "::/0"`,
	}
	const managed = `{"cidr_block": "0.0.0.0/0", "ipv6_cidr_block": "", "gateway_id": "igw-1"}, {"cidr_block": "", "ipv6_cidr_block": "::/0", "gateway_id": "igw-1"}`
	checkSiblings(t, []siblingCase{
		acl("ingress", "ingress", "egress", https, "in", false),
		acl("egress", "egress", "ingress", open, "out", false),
		acl("ingress like an egress rule", "ingress", "egress", open, "", true),
		acl("egress like an ingress rule", "egress", "ingress", https, "", true),
		acl("associations", "subnet_ids", "egress", `["subnet-1", "subnet-2"]`, "a", true),
		{"routes", "aws_route_table", `"id": "rtb-1"`, "route", "[]", "[" + managed + "]", routes, "v4 v6", false},
		{"rogue route", "aws_route_table", `"id": "rtb-1"`, "route", "[]", "[" + managed + `, {"cidr_block": "203.0.113.0/24", "gateway_id": "igw-1"}]`, routes, "v4 v6", true},
	})
}

func TestSiblingsThatAreSubresources(t *testing.T) {
	const (
		bucket = `"id": "assets", "bucket": "assets"`
		topic  = `"id": "arn:aws:sns:us-east-1:123456789012:t", "arn": "arn:aws:sns:us-east-1:123456789012:t"`
		policy = `"{\"Statement\":[{\"Action\":\"sns:Publish\",\"Effect\":\"Allow\"}]}"`
		grants = `[{"id": "", "permissions": ["READ"], "type": "Group", "uri": "groups/global/AllUsers"}, {"id": "75aa", "permissions": ["FULL_CONTROL"], "type": "CanonicalUser", "uri": ""}]`
	)
	versioning := map[string]string{"aws_s3_bucket_versioning.v": bucket + `, "versioning_configuration": [{"status": "Enabled"}]`}
	accelerate := map[string]string{"aws_s3_bucket_accelerate_configuration.a": bucket + `, "status": "Enabled"`}
	acl := map[string]string{"aws_s3_bucket_acl.a": bucket + `, "access_control_policy": [{"grant": [
		{"grantee": [{"id": "", "type": "Group", "uri": "groups/global/AllUsers"}], "permission": "READ"},
		{"grantee": [{"id": "75aa", "type": "CanonicalUser", "uri": ""}], "permission": "FULL_CONTROL"}]}]`}
	checkSiblings(t, []siblingCase{
		{"versioning", "aws_s3_bucket", bucket, "versioning", `[{"enabled": false}]`, `[{"enabled": true}]`, versioning, "v", false},
		{"acceleration", "aws_s3_bucket", bucket, "acceleration_status", `""`, `"Enabled"`, accelerate, "a", false},
		{"acceleration beside versioning", "aws_s3_bucket", bucket, "acceleration_status", `""`, `"Enabled"`, versioning, "", true},
		{"rogue bucket policy", "aws_s3_bucket", bucket, "policy", `""`, policy, versioning, "", true},
		{"grants", "aws_s3_bucket", bucket, "grant", "[]", grants, acl, "a", false},
		{"topic policy", "aws_sns_topic", topic, "policy", `"{}"`, policy, map[string]string{"aws_sns_topic_policy.p": topic + `, "policy": ` + policy}, "p", false},
		{"namesake", "aws_sns_topic", topic + `, "name": "t"`, "policy", `"{}"`, policy, map[string]string{"aws_iam_policy.t": `"name": "t", "policy": ` + policy}, "", true},
	})
}

func TestSiblingsThatAttach(t *testing.T) {
	device := func(name, volume string) string {
		return fmt.Sprintf(`[{"device_name": %q, "volume_id": %q, "volume_size": 10, "volume_type": "gp2", "encrypted": false, "tags": {}}]`, name, volume)
	}
	volume := map[string]string{
		"aws_volume_attachment.d": `"instance_id": "i-1", "volume_id": "vol-1", "device_name": "/dev/sdh"`,
		"aws_ebs_volume.v":        `"id": "vol-1", "size": 10, "type": "gp2"`,
	}
	const role, old, current = `"id": "r", "name": "r"`, `"{\"Action\":\"s3:ListBucket\"}"`, `"{\"Action\":\"s3:GetObject\"}"`
	inline := func(name, policy string) string { return fmt.Sprintf(`[{"name": %q, "policy": %s}]`, name, policy) }
	policies := map[string]string{
		"aws_iam_role_policy.read":    `"role": "r", "name": "read", "policy": ` + current,
		"aws_iam_policy_attachment.q": `"roles": ["r"], "policy_arn": "arn:aws:iam::123456789012:policy/q"`,
	}
	tag := map[string]string{"aws_ec2_tag.t": `"resource_id": "subnet-1", "key": "Tier", "value": "private"`}
	checkSiblings(t, []siblingCase{
		{"volume", "aws_instance", `"id": "i-1"`, "ebs_block_device", "[]", device("/dev/sdh", "vol-1"), volume, "d", false},
		{"rogue volume", "aws_instance", `"id": "i-1"`, "ebs_block_device", "[]", device("/dev/sdi", "vol-2"), volume, "", true},
		{"address", "aws_eip", `"id": "eipalloc-1"`, "instance", `""`, `"i-6d1759c99cc59b2e1"`,
			map[string]string{"aws_eip_association.e": `"allocation_id": "eipalloc-1", "instance_id": "i-6d1759c99cc59b2e1"`}, "e", false},
		{"target group", "aws_autoscaling_group", `"id": "web"`, "target_group_arns", "[]", `["targetgroup/t"]`,
			map[string]string{"aws_autoscaling_attachment.a": `"autoscaling_group_name": "web", "lb_target_group_arn": "targetgroup/t"`}, "a", false},
		{"tag", "aws_subnet", `"id": "subnet-1"`, "tags", "{}", `{"Tier": "private"}`, tag, "t", false},
		{"rogue tag", "aws_subnet", `"id": "subnet-1"`, "tags", "{}", `{"Other": "private"}`, tag, "", true},
		{"managed policies", "aws_iam_role", role, "managed_policy_arns", "[]",
			`["arn:aws:iam::123456789012:policy/q", "arn:aws:iam::123456789012:policy/p"]`, policies, "q", true},
		{"policy edited by an apply", "aws_iam_role", role, "inline_policy", inline("read", old), inline("read", current), policies, "read", false},
		{"another policy removed", "aws_iam_role", role, "inline_policy", inline("deny", old), inline("read", current), policies, "read", true},
	})
}
