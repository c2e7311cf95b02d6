package events

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/tfstrata/tfstrata/internal/evidence"
)

// awsObject is an object as CloudTrail names it.
type awsObject struct {
	at evidence.Scope
	// askIn is the region whose event history has its calls, or "".
	askIn string
	// service is that of its ARN, or "". typeName has no provider and no underscores, and kind has its words.
	service, typeName string
	kind              words
	// arnType is the kind of resource in its ARN, likewise, or "".
	arnType string
	// ids name nothing else: ARNs, URLs and generated ids. Another object may have any of its names.
	ids, names []string
	// parts identify it together, as a role and a policy do an attachment.
	parts []string
	// parents holds the last segment of what its name is unique within, by a word such as cluster.
	parents map[string]string
}

var (
	generatedID = regexp.MustCompile(`^(?:[a-z]+(?:-[a-z]+)*-[0-9a-f]{4,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[A-Z][A-Z0-9]{11,})$`)
	// globalType matches the types of the services that have no regions.
	globalType = regexp.MustCompile(`^(?:iam|cloudfront|organizations|route53(?:record|zone|query|key|hosted|vpc))`)
	// secretSuffix is what Secrets Manager adds to a name in an ARN.
	secretSuffix = regexp.MustCompile(`-[A-Za-z0-9]{6}$`)
)

// madeUpIDs has the attributes that identify the common objects whose id only Terraform knows.
var madeUpIDs = map[string][]string{
	"aws_route":                       {"route_table_id", "destination_cidr_block", "destination_ipv6_cidr_block", "destination_prefix_list_id"},
	"aws_security_group_rule":         {"security_group_id", "from_port"},
	"aws_network_acl_rule":            {"network_acl_id", "rule_number"},
	"aws_iam_role_policy_attachment":  {"role", "policy_arn"},
	"aws_iam_user_policy_attachment":  {"user", "policy_arn"},
	"aws_iam_group_policy_attachment": {"group", "policy_arn"},
	"aws_lambda_permission":           {"function_name", "statement_id"},
	"aws_volume_attachment":           {"volume_id", "instance_id"},
}

func newAWSObject(typeName string, a attributes, home awsHome) *awsObject {
	_, kind, _ := strings.Cut(typeName, "_")
	o := &awsObject{typeName: strings.ReplaceAll(kind, "_", ""), kind: wordsOf(kind), parents: map[string]string{}}
	own, err := arn.Parse(a["arn"])
	if err == nil {
		o.readARN(own, a)
	} else {
		o.parts = partsOf(typeName, a)
	}
	o.place(own, a, home)
	for _, name := range ownAttributes(kind) {
		text := trimAWS(a[name])
		isID := name == "id" || strings.HasSuffix(name, "_id")
		switch {
		case text == "" || o.parts != nil && slices.Contains(o.parts, text):
		case isLocator(text) || isID && generatedID.MatchString(text) && !a.hasName(text):
			o.ids = appendNew(o.ids, text)
		default:
			o.names = appendNew(o.names, text)
		}
	}
	o.names = slices.DeleteFunc(o.names, func(name string) bool { return slices.Contains(o.ids, name) })
	if a["vpc_id"] != "" {
		o.parents["vpc"] = a["vpc_id"]
	}
	return o
}

// ownAttributes returns those that may identify an object of a kind, such as function_name for a
// lambda_function. Those that refer to other objects, such as its vpc_id, are not among them.
func ownAttributes(kind string) []string {
	suffixes := []string{"id", "name", "identifier", "arn", "url"}
	names, parts := slices.Clone(suffixes), strings.Split(kind, "_")
	for i := range parts {
		for _, suffix := range suffixes {
			names = append(names, strings.Join(parts[i:], "_")+"_"+suffix)
		}
	}
	return names
}

// hasName reports whether a text is one that somebody chose, however much it looks like an id.
func (a attributes) hasName(text string) bool {
	for name, other := range a {
		if other == text && name != "id" && !strings.HasSuffix(name, "_id") {
			return true
		}
	}
	return false
}

func (o *awsObject) readARN(own arn.ARN, a attributes) {
	o.service = own.Service
	segments := strings.FieldsFunc(own.Resource, func(c rune) bool { return c == '/' || c == ':' })
	if len(segments) < 2 {
		return
	}
	o.arnType = wordsOf(segments[0]).joined()
	if own.Service == "secretsmanager" {
		o.names = append(o.names, secretSuffix.ReplaceAllString(strings.TrimPrefix(own.Resource, "secret:"), ""))
	}
	for name, text := range a {
		stem := stemOf(wordsOf(name))
		if stem != "" && !o.isKind(stem) && slices.Contains(segments[1:len(segments)-1], path.Base(text)) {
			o.parents[stem] = path.Base(text)
		}
	}
}

// partsOf returns the values that an object's id is put together from, or nil.
func partsOf(typeName string, a attributes) (parts []string) {
	for _, name := range madeUpIDs[typeName] {
		if a[name] != "" {
			parts = appendNew(parts, trimAWS(a[name]))
		}
	}
	if parts != nil {
		return parts
	}
	delimited := func(text string) string { return ":" + idSeparators.Replace(text) + ":" }
	id := delimited(a["id"])
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if name != "region" && a[name] != a["id"] && strings.Contains(id, delimited(a[name])) {
			parts = appendNew(parts, trimAWS(a[name]))
		}
	}
	if len(parts) < 2 || isLocator(a["id"]) {
		return nil
	}
	return parts
}

var idSeparators = strings.NewReplacer("/", ":", "|", ":", ",", ":", "_", ":")

// place finds the account and the region. What has no ARN lies where the rest of its stack does.
func (o *awsObject) place(own arn.ARN, a attributes, home awsHome) {
	o.at = evidence.Scope{Cloud: evidence.AWS, Account: own.AccountID, Region: own.Region}
	region, partition := cmp.Or(own.Region, a["region"], home.region), cmp.Or(own.Partition, home.partition)
	if strings.HasPrefix(o.typeName, "s3") && own.Region == "" { // a bucket's name is unique in the world
		o.askIn = region
		return
	}
	if o.service == "" {
		o.at.Account = home.account
	}
	if o.service != "" && own.Region == "" || o.service == "" && globalType.MatchString(o.typeName) {
		o.askIn = cmp.Or(globalRegions[partition], "us-east-1")
	} else {
		o.askIn, o.at.Region = region, region
	}
}

func (o *awsObject) scope() evidence.Scope { return o.at }

// keys has just one of the parts, as a call needs them all. The longest is the rarest.
func (o *awsObject) keys() []string {
	keys := slices.Concat(o.ids, o.names)
	if o.parts != nil {
		keys = append(keys, slices.MaxFunc(o.parts, func(a, b string) int { return len(a) - len(b) }))
	}
	return keys
}

// globalRegions has the region in which a partition logs its global services.
var globalRegions = map[string]string{"aws-cn": "cn-north-1", "aws-us-gov": "us-gov-west-1"}

// awsHome is what all the ARNs of a stack have in common. What they differ in is "".
type awsHome struct{ partition, account, region string }

func homeOf(objects map[objectKey]map[string]any) awsHome {
	var partitions, accounts, regions []string
	for _, values := range objects {
		text, _ := values["arn"].(string)
		own, _ := arn.Parse(text) // what is no ARN has no parts
		partitions, accounts, regions = appendNew(partitions, own.Partition), appendNew(accounts, own.AccountID), appendNew(regions, own.Region)
	}
	sole := func(texts []string) string {
		if len(texts) != 1 {
			return ""
		}
		return texts[0]
	}
	return awsHome{sole(partitions), sole(accounts), sole(regions)}
}

// isLocator reports whether a text says by itself where its object is.
func isLocator(text string) bool { return arn.IsARN(text) || strings.Contains(text, "://") }

// trimAWS takes off what some calls add to an identifier: the dot of a domain, the wildcard of a log group and the path of a zone.
func trimAWS(text string) string {
	return strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(text, "."), ":*"), "/hostedzone/")
}

func appendNew(texts []string, text string) []string {
	if text == "" || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}
