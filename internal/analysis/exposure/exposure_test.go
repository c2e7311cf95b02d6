package exposure

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// attributes decodes the members of an object, written with single quotes.
func attributes(t *testing.T, members string) map[string]any {
	t.Helper()
	decoded, err := value.Decode([]byte("{" + strings.ReplaceAll(members, "'", `"`) + "}"))
	if err != nil {
		t.Fatalf("%s: %v", members, err)
	}
	return decoded.(map[string]any)
}

// changesOf returns the drift of an object in which some members were replaced.
func changesOf(t *testing.T, typeName string, class drift.Class, recorded, replaced string) (changes []drift.Change) {
	t.Helper()
	before, actual := attributes(t, recorded), attributes(t, recorded)
	maps.Copy(actual, attributes(t, replaced))
	address, err := addr.ParseInstance(typeName + ".a")
	if err != nil {
		t.Fatal(err)
	}
	object := &drift.Object{ID: "id-1", Attributes: actual}
	for _, delta := range (value.Differ{}).Diff(nil, before, actual, nil) {
		changes = append(changes, drift.Change{Address: address, Object: object, Path: delta.Path, Class: class, Recorded: delta.Before, Actual: delta.After})
	}
	if len(changes) == 0 {
		t.Fatalf("%s changes nothing", replaced)
	}
	return changes
}

func said(in Input) string {
	found := Find(in)
	var all []string
	for _, i := range slices.Sorted(maps.Keys(found)) {
		all = append(all, found[i].Words(true))
	}
	return strings.Join(all, "; ")
}

type example struct{ typeName, recorded, replaced, want string }

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		if got := said(Input{Changes: changesOf(t, e.typeName, drift.Unmasked, e.recorded, e.replaced)}); got != e.want {
			t.Errorf("%s\nfrom %s\nto   %s\ngot %q, want %q", e.typeName, e.recorded, e.replaced, got, e.want)
		}
	}
}

const (
	ssh   = "port 22 is open to the internet"
	world = "0.0.0.0/0"
)

func rule(from, to int, cidr string) string {
	return fmt.Sprintf(`{'from_port':%d,'to_port':%d,'protocol':'tcp','cidr_blocks':['%s'],'description':''}`, from, to, cidr)
}

func ingress(rules ...string) string { return "'ingress':[" + strings.Join(rules, ",") + "]" }

func TestRangesOnAWS(t *testing.T) {
	const group, acl = "aws_security_group", `{'rule_no':100,'action':'%s','protocol':'6','from_port':22,'to_port':22,'cidr_block':'0.0.0.0/0'}`
	const single = `'from_port':22,'to_port':22,'ip_protocol':'tcp','cidr_ipv4':`
	check(t, []example{
		{group, ingress(), ingress(rule(22, 22, world)), ssh},
		{group, ingress(rule(22, 22, "10.0.0.0/8")), ingress(rule(22, 22, world)), ssh},
		{group, ingress(rule(443, 443, world)), ingress(rule(443, 443, world), rule(22, 22, world)), ssh},
		{group, ingress(), ingress(rule(3389, 3389, world), rule(22, 22, "0.0.0.0/1")), "ports 22 and 3389 are open to the internet"},
		{group, ingress(rule(80, 80, world)), ingress(rule(80, 90, world)), "ports 80-90 are open to the internet"},
		{group, ingress(), ingress(rule(22, 22, "::/0")), ssh + " over IPv6"},
		{group, ingress(), ingress(`{'from_port':0,'to_port':0,'protocol':'-1','cidr_blocks':['0.0.0.0/0']}`), "every port is open to the internet"},
		{group, ingress(), ingress(`{'from_port':8,'to_port':0,'protocol':'icmp','cidr_blocks':['0.0.0.0/0']}`), "ICMP is open to the internet"},
		{group, ingress(rule(0, 65535, world)), ingress(rule(22, 22, world)), ""},
		{group, ingress(rule(20, 22, world), rule(23, 25, world)), ingress(rule(20, 25, world)), ""},
		{group, ingress(rule(22, 22, world)), ingress(rule(22, 22, "10.0.0.0/8")), ""},
		{group, ingress(rule(22, 22, world)), ingress(strings.Replace(rule(22, 22, world), "''", "'edited'", 1)), ""},
		{group, ingress(), ingress(strings.Replace(rule(22, 22, "10.0.0.0/8"), "''", "'0.0.0.0/0'", 1)), ""},
		{group, `'egress':[]`, `'egress':[` + rule(22, 22, world) + `]`, ""},
		{group, `'tags':{}`, `'tags':{'ingress':'0.0.0.0/0','public':'true'}`, ""},
		{"aws_vpc_security_group_ingress_rule", single + `'10.0.0.0/8'`, `'cidr_ipv4':'0.0.0.0/0'`, ssh},
		{"aws_vpc_security_group_ingress_rule", single + `'0.0.0.0/0'`, `'from_port':443,'to_port':443`, "port 443 is open to the internet"},
		{"aws_vpc_security_group_egress_rule", single + `'10.0.0.0/8'`, `'cidr_ipv4':'0.0.0.0/0'`, ""},
		{"aws_security_group_rule", `'type':'ingress',` + single + `''`, `'cidr_blocks':['0.0.0.0/0']`, ssh},
		{"aws_security_group_rule", `'type':'egress',` + single + `''`, `'cidr_blocks':['0.0.0.0/0']`, ""},
		{"aws_network_acl", ingress(), ingress(fmt.Sprintf(acl, "allow")), ssh},
		{"aws_network_acl", ingress(), ingress(fmt.Sprintf(acl, "deny")), ""},
		{"aws_network_acl_rule", `'egress':false,'rule_action':'deny',` + single + `'0.0.0.0/0'`, `'rule_action':'allow'`, ssh},
		{"aws_network_acl_rule", `'egress':true,'rule_action':'deny',` + single + `'0.0.0.0/0'`, `'rule_action':'allow'`, ""},
		{"aws_eks_cluster", `'vpc_config':[{'public_access_cidrs':['10.0.0.0/8']}]`, `'vpc_config':[{'public_access_cidrs':['0.0.0.0/0']}]`, "it is open to the internet"},
		{"aws_route_table", `'route':[]`, `'route':[{'cidr_block':'0.0.0.0/0','gateway_id':'igw-1'}]`, ""},
		{"aws_route", `'destination_cidr_block':'10.0.0.0/8'`, `'destination_cidr_block':'0.0.0.0/0'`, ""},
		{"aws_ec2_network_insights_access_scope", `'source_addresses':[]`, `'source_addresses':['0.0.0.0/0']`, ""},
		{"aws_wafv2_ip_set", `'addresses':[]`, `'addresses':['0.0.0.0/1']`, ""},
	})
}

func TestRangesElsewhere(t *testing.T) {
	azure := func(direction, access, source string) string {
		return fmt.Sprintf(`'name':'r','direction':'%s','access':'%s','protocol':'Tcp','source_address_prefix':'%s','source_port_range':'*',
			'destination_address_prefix':'*','destination_port_range':'22','destination_port_ranges':[]`, direction, access, source)
	}
	inline := func(direction, access, source string) string {
		return `'security_rule':[{` + azure(direction, access, source) + `}]`
	}
	const nsg, firewall = "azurerm_network_security_group", "google_compute_firewall"
	const allows = `'direction':'INGRESS','disabled':false,'deny':[],'allow':[{'protocol':'tcp','ports':['22']}],'source_ranges':`
	const addresses = `'start_ip_address':'10.0.0.1','end_ip_address':'10.0.0.9'`
	const peers = `'spec':[{'%s':[{'ports':[{'port':'22','protocol':'TCP'}],'%s':[{'ip_block':[{'cidr':'0.0.0.0/0'}]}]}]}]`
	check(t, []example{
		{nsg, `'security_rule':[]`, inline("Inbound", "Allow", "*"), ssh},
		{nsg, `'security_rule':[]`, inline("Inbound", "Allow", "Internet"), ssh},
		{nsg, `'security_rule':[]`, inline("Inbound", "Allow", "VirtualNetwork"), ""},
		{nsg, `'security_rule':[]`, inline("Inbound", "Deny", "*"), ""},
		{nsg, `'security_rule':[]`, inline("Outbound", "Allow", "*"), ""},
		{nsg, inline("Inbound", "Allow", "*"), inline("Inbound", "Allow", "Internet"), ""},
		{"azurerm_network_security_rule", azure("Inbound", "Deny", "*"), `'access':'Allow'`, ssh},
		{"azurerm_network_security_rule", azure("Inbound", "Deny", "10.0.0.0/8"), `'access':'Allow','source_address_prefix':'*','priority':9`, ssh},
		{"azurerm_mssql_firewall_rule", addresses, `'start_ip_address':'0.0.0.0','end_ip_address':'255.255.255.255'`, "it is open to the internet"},
		{"azurerm_mssql_firewall_rule", addresses, `'start_ip_address':'0.0.0.0','end_ip_address':'0.0.0.0'`, ""},
		{firewall, allows + `['10.0.0.0/8']`, `'source_ranges':['0.0.0.0/0']`, ssh},
		{firewall, allows + `['0.0.0.0/0']`, `'allow':[{'protocol':'tcp','ports':['22','8000-8080']}]`, "ports 8000-8080 are open to the internet"},
		{firewall, allows + `['0.0.0.0/0']`, `'allow':[{'protocol':'all','ports':[]}]`, "every port is open to the internet"},
		{firewall, allows + `['0.0.0.0/0']`, `'priority':900`, ""},
		{firewall, allows + `['10.0.0.0/8']`, `'source_ranges':['0.0.0.0/0'],'disabled':true`, ""},
		{firewall, `'direction':'INGRESS','allow':[],'deny':[{'protocol':'all'}],'source_ranges':[]`, `'source_ranges':['0.0.0.0/0']`, ""},
		{firewall, `'direction':'EGRESS','allow':[{'protocol':'all'}],'destination_ranges':[]`, `'destination_ranges':['0.0.0.0/0']`, ""},
		{
			"google_sql_database_instance", `'settings':[{'ip_configuration':[{'authorized_networks':[]}]}]`,
			`'settings':[{'ip_configuration':[{'authorized_networks':[{'name':'x','value':'0.0.0.0/0'}]}]}]`, "it is open to the internet",
		},
		{"kubernetes_network_policy_v1", `'spec':[]`, fmt.Sprintf(peers, "ingress", "from"), ssh},
		{"kubernetes_network_policy_v1", `'spec':[]`, fmt.Sprintf(peers, "egress", "to"), ""},
		{
			"kubernetes_service_v1", `'spec':[{'port':[{'port':22,'protocol':'TCP'}],'load_balancer_source_ranges':['10.0.0.0/8']}]`,
			`'spec':[{'port':[{'port':22,'protocol':'TCP'}],'load_balancer_source_ranges':['0.0.0.0/0']}]`, ssh,
		},
		{"digitalocean_firewall", `'inbound_rule':[]`, `'inbound_rule':[{'protocol':'tcp','port_range':'22','source_addresses':['0.0.0.0/0','::/0']}]`, ssh},
		{"kubernetes_config_map_v1", `'data':{}`, `'data':{'allowed_cidr':'0.0.0.0/0'}`, ""},
	})
}

// policy returns an attribute that holds a document with the given Statement.
func policy(statement string) string {
	return `'policy':` + value.Encode(`{"Version":"2012-10-17","Statement":`+strings.ReplaceAll(statement, "'", `"`)+`}`)
}

func TestPoliciesAndGrants(t *testing.T) {
	allow := func(members string) string { return policy(`[{'Effect':'Allow',` + members + `}]`) }
	const bucket, everything, anyone, public = "aws_s3_bucket_policy", "every action is allowed", "any principal is allowed in", "access is granted to the public"
	const read, condition = `'Action':'s3:GetObject','Resource':'arn:b/*'`, `,'Condition':{'StringEquals':{'aws:PrincipalOrgID':'o-1'}}`
	check(t, []example{
		{bucket, allow(read), allow(`'Action':'*','Resource':'*'`), everything},
		{bucket, allow(read), policy(`{'Effect':'Allow','Action':['s3:*','ec2:*']}`), "every action of s3 and ec2 is allowed"},
		{bucket, allow(read), allow(`'NotAction':'iam:*','Resource':'*'`), "all but the listed actions are allowed"},
		{bucket, allow(`'Action':'s3:*','Resource':'arn:b'`), allow(`'Action':'s3:*','Resource':'*'`), "every action of s3 is allowed"},
		{bucket, allow(`'Action':'*','Resource':'*'`), allow(`'Action':'s3:*','Resource':'*'`), ""},
		{bucket, allow(`'Action':'*','Resource':'*'`), allow(`'NotAction':'iam:*','Resource':'*'`), ""},
		{bucket, allow(`'Action':'*'`), allow(`'Action':['*']` + condition), ""},
		{bucket, allow(read), allow(`'Action':'s3:Get*','Resource':'*'`), ""},
		{bucket, allow(read), policy(`[{'Effect':'Deny','Action':'*','Principal':'*'}]`), ""},
		{bucket, `'policy':''`, allow(read + `,'Principal':'*'`), anyone},
		{bucket, allow(read), allow(read + `,'Principal':{'AWS':['arn:a','*']}`), anyone},
		{bucket, allow(read), allow(read + `,'Principal':'*'` + condition), ""},
		{bucket, allow(read + `,'Principal':'*'` + condition), allow(read + `,'Principal':'*'`), anyone},
		{bucket, allow(read + `,'Principal':'*'`), allow(read + `,'Sid':'x','Principal':{'AWS':'*'}`), ""},
		{bucket, allow(read + `,'Principal':'*'`), allow(`'Action':['s3:GetObject','s3:PutObject'],'Principal':'*'`), anyone},
		{bucket, allow(read), allow(`'Action':'*','Principal':'*'`), everything + " and " + anyone},
		{"aws_iam_role", `'inline_policy':[]`, `'inline_policy':[{'name':'x',` + allow(`'Action':'*'`) + `}]`, everything},
		{"aws_iam_role", `'managed_policy_arns':[]`, `'managed_policy_arns':['arn:aws:iam::aws:policy/AdministratorAccess']`, everything},
		{"aws_iam_policy", `'description':''`, strings.Replace(allow(`'Action':'*'`), "policy", "description", 1), ""},
		{"aws_ssm_parameter", `'value':''`, strings.Replace(allow(`'Action':'*'`), "policy", "value", 1), ""},
		{"aws_lambda_permission", `'principal':'s3.amazonaws.com'`, `'principal':'*'`, anyone},
		{"aws_lambda_permission", `'principal':'s3.amazonaws.com','source_account':'1'`, `'principal':'*'`, ""},
		{"azurerm_role_definition", `'permissions':[{'actions':['a/read']}]`, `'permissions':[{'actions':['*']}]`, everything},
		{"azurerm_role_definition", `'permissions':[{'not_actions':[]}]`, `'permissions':[{'not_actions':['*']}]`, ""},
		{"kubernetes_cluster_role_v1", `'rule':[{'verbs':['get'],'resources':['pods']}]`, `'rule':[{'verbs':['*'],'resources':['pods']}]`, everything},
		{"kubernetes_cluster_role_binding_v1", `'subject':[]`, `'subject':[{'kind':'Group','name':'system:unauthenticated'}]`, public},
		{"google_storage_bucket_iam_binding", `'role':'roles/storage.objectViewer','members':[]`, `'members':['allUsers']`, public},
		{"google_storage_bucket_iam_binding", `'members':['allUsers']`, `'members':['allAuthenticatedUsers']`, ""},
		{"google_project_iam_audit_config", `'exempted_members':[]`, `'exempted_members':['allUsers']`, ""},
		{"google_storage_bucket_iam_policy", `'policy_data':'{}'`, `'policy_data':'{\'bindings\':[{\'members\':[\'allAuthenticatedUsers\']}]}'`, public},
		{"aws_s3_bucket_acl", `'acl':'private'`, `'acl':'public-read'`, public},
		{"aws_s3_bucket_acl", `'acl':'public-read'`, `'acl':'public-read-write'`, public},
		{"aws_s3_bucket_acl", `'acl':'public-read-write'`, `'acl':'public-read'`, ""},
		{"aws_s3_bucket", `'grant':[]`, `'grant':[{'permissions':['READ'],'uri':'http://acs.amazonaws.com/groups/global/AllUsers'}]`, public},
	})
}

func TestSwitches(t *testing.T) {
	const unencrypted, unlogged, unprotected = "encryption is turned off", "logging is turned off", "deletion protection is turned off"
	const public, unblocked = "public access is turned on", "public access is no longer blocked"
	for _, c := range []struct{ shape, safe, unsafe, want string }{
		{`'publicly_accessible':%s`, "false", "true", public},
		{`'public_network_access_enabled':%s`, "false", "true", public},
		{`'allow_nested_items_to_be_public':%s`, "false", "true", public},
		{`'public_network_access':%s`, "'Disabled'", "'Enabled'", public},
		{`'container_access_type':%s`, "'private'", "'blob'", public},
		{`'visibility':%s`, "'internal'", "'public'", public},
		{`'network_rules':[{'default_action':%s}]`, "'Deny'", "'Allow'", public},
		{`'block_public_acls':%s`, "true", "false", unblocked},
		{`'restrict_public_buckets':%s`, "true", "false", unblocked},
		{`'public_access_prevention':%s`, "'enforced'", "'inherited'", unblocked},
		{`'storage_encrypted':%s`, "true", "false", unencrypted},
		{`'encrypt_at_rest':[{'enabled':%s}]`, "true", "false", unencrypted},
		{`'encryption_type':%s`, "'KMS'", "'NONE'", unencrypted},
		{`'artifacts':[{'encryption_disabled':%s}]`, "false", "true", unencrypted},
		{`'allow_unencrypted':%s`, "false", "true", unencrypted},
		{`'https_traffic_only_enabled':%s`, "true", "false", unencrypted},
		{`'sqs_managed_sse_enabled':%s`, "true", "false", unencrypted},
		{`'enable_logging':%s`, "true", "false", unlogged},
		{`'disable_logging':%s`, "false", "true", unlogged},
		{`'access_logs':[{'bucket':'b','enabled':%s}]`, "true", "false", unlogged},
		{`'log_config':%s`, "[{'flow_sampling':0.5}]", "[]", unlogged},
		{`'enabled_cluster_log_types':%s`, "['audit']", "[]", unlogged},
		{`'deletion_protection':%s`, "true", "false", unprotected},
		{`'purge_protection_enabled':%s`, "true", "false", unprotected},
		{`'disable_api_termination':%s`, "true", "false", unprotected},
		{`'skip_final_snapshot':%s`, "false", "true", "the final snapshot is turned off"},
		{`'associate_public_ip_address':%s`, "false", "true", ""},
		{`'delete_on_termination':%s`, "true", "false", ""},
		{`'enable_log_file_validation':%s`, "true", "false", ""},
		{`'apply_on_transformed_logs':%s`, "true", "false", ""},
		{`'blocked_encryption_types':%s`, "['SSE-C']", "[]", ""},
		{`'debug_logging':%s`, "true", "false", ""},
		{`'enabled':%s`, "true", "false", ""},
		{`'encrypted':%s`, "true", "null", ""},
		{`'encrypted':%s`, "null", "false", ""},
		{`'encryption_type':%s`, "'KMS'", "'AES256'", ""},
		{`'access_logs':%s`, "[{'enabled':false}]", "[]", ""},
		{`'labels':{'encrypted':%s}`, "'true'", "'false'", ""},
		{`'metadata':[{'annotations':{'public':%s}}]`, "'false'", "'true'", ""},
		{`'environment':[{'variables':{'enable_logging':%s}}]`, "'true'", "'false'", ""},
		{`'ebs_block_device':[{'device_name':'a','encrypted':true}%s]`, "", ",{'device_name':'b','encrypted':false}", ""},
	} {
		safe, unsafe := fmt.Sprintf(c.shape, c.safe), fmt.Sprintf(c.shape, c.unsafe)
		check(t, []example{{"any_thing", safe, unsafe, c.want}, {"any_thing", unsafe, safe, ""}})
	}
	check(t, []example{{"aws_sqs_queue", `'sqs_managed_sse_enabled':true`, `'sqs_managed_sse_enabled':false,'kms_master_key_id':'k'`, ""}})
}

func TestOnlyOutsideChangesExpose(t *testing.T) {
	for class, want := range map[drift.Class]string{
		drift.Unmasked: ssh, drift.Masked: ssh, drift.Unconfigured: ssh, drift.UnknownClass: ssh, drift.Orphan: ssh,
		drift.Sibling: "", drift.Adopted: "", drift.Computed: "",
	} {
		if got := said(Input{Changes: changesOf(t, "aws_security_group", class, ingress(), ingress(rule(22, 22, world)))}); got != want {
			t.Errorf("%s: got %q", class, got)
		}
	}
}

func TestWhatTheCodeOrASiblingOpensIsNoExposure(t *testing.T) {
	changes := changesOf(t, "aws_security_group", drift.Unmasked, ingress(), ingress(rule(22, 22, world), rule(80, 80, world), rule(443, 443, world)))
	changes[0].Coded = &drift.Value{JSON: attributes(t, ingress(rule(443, 443, world)))["ingress"]}
	objects := func(yield func(string, map[string]any) bool) {
		const open = `'security_group_id':'%s','ip_protocol':'tcp','from_port':%d,'cidr_ipv4':'0.0.0.0/0'`
		_ = yield("aws_vpc_security_group_ingress_rule", attributes(t, fmt.Sprintf(open, "id-1", 80))) &&
			yield("aws_vpc_security_group_ingress_rule", attributes(t, fmt.Sprintf(open, "id-2", 22)))
	}
	if got := said(Input{Changes: changes, Objects: objects}); got != ssh {
		t.Errorf("got %q", got)
	}
}

func TestADefaultOrASiblingsBlockLeavesADoubt(t *testing.T) {
	for recorded, replaced := range map[string]string{
		`'public_network_access_enabled':null`: `'public_network_access_enabled':true`, `'logging':[{'target_bucket':'b'}]`: `'logging':[]`,
	} {
		unset, set := changesOf(t, "any_thing", drift.Unconfigured, recorded, replaced), changesOf(t, "any_thing", drift.Unmasked, recorded, replaced)
		if said(Input{Changes: unset}) != "" || said(Input{Changes: set}) == "" {
			t.Errorf("%s should be an exposure only where the code says otherwise", replaced)
		}
	}
}

func TestAnExposureWithNoOriginalIsRecalled(t *testing.T) {
	changes := changesOf(t, "aws_s3_bucket", drift.Unconfigured, policy(`{'Effect':'Allow','Action':'s3:*'}`), policy(`{'Effect':'Allow','Action':'s3:*','Principal':'*'}`))
	earlier := []Trace{{"aws_s3_bucket.a", "policy", Find(Input{Changes: changes})[0].Digests()}}
	changes[0].Recorded, changes[0].Remembered = changes[0].Actual, true
	if got := said(Input{Changes: changes, Earlier: earlier}); got != "any principal is allowed in" {
		t.Errorf("with a trace: %q", got)
	}
	if got := said(Input{Changes: changes}); got != "" {
		t.Errorf("with none: %q", got)
	}
}

func TestADeletedProtection(t *testing.T) {
	deleted := func(typeName, members string) drift.Change {
		address, _ := addr.ParseInstance(typeName + ".a")
		return drift.Change{Address: address, Class: drift.Deleted, Object: &drift.Object{ID: "b", Attributes: attributes(t, members)}}
	}
	const blockType = "aws_s3_bucket_public_access_block"
	block := deleted(blockType, `'bucket':'b','block_public_acls':true`)
	for i, c := range []struct {
		changes []drift.Change
		want    string
	}{
		{[]drift.Change{block}, "public access is no longer blocked"},
		{[]drift.Change{deleted("aws_flow_log", `'vpc_id':'v'`)}, "logging is turned off"},
		{[]drift.Change{deleted("aws_s3_bucket", `'bucket':'b'`), block}, ""},
		{[]drift.Change{deleted(blockType, `'block_public_acls':false`)}, ""},
		{[]drift.Change{deleted("aws_vpc_block_public_access_exclusion", `'vpc_id':'v'`)}, ""},
		{[]drift.Change{deleted("aws_cloudwatch_log_group", `'name':'b'`)}, ""},
	} {
		if got := said(Input{Changes: c.changes}); got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestTheCauseIsFoundAmongManyChanges(t *testing.T) {
	settings := func(text string) string {
		var members []string
		for i := range 200 {
			members = append(members, fmt.Sprintf("'k%d':'%s'", i, text))
		}
		return "'options':{" + strings.Join(members, ",") + "},"
	}
	for _, c := range []struct{ recorded, replaced, want string }{
		{`'publicly_accessible':false`, `'publicly_accessible':true`, "publicly_accessible"},
		{`'access':'deny','source_range':'10.0.0.0/8','port':22`, `'access':'allow','source_range':'0.0.0.0/0'`, "access"},
	} {
		changes := changesOf(t, "aws_thing", drift.Unmasked, settings("a")+c.recorded, settings("b")+c.replaced)
		actual := value.Encode(changes[0].Object.Attributes)
		var causes []string
		for i := range Find(Input{Changes: changes}) {
			causes = append(causes, changes[i].Path.String())
		}
		if !slices.Equal(causes, []string{c.want}) {
			t.Errorf("the causes among %d changes are %q, want %s", len(changes), causes, c.want)
		}
		if value.Encode(changes[0].Object.Attributes) != actual {
			t.Error("the object was changed by judging it")
		}
	}
}
