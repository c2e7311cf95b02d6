package events

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// serviceAliases has the name in ARNs or in Terraform's types of the services that CloudTrail calls otherwise.
var serviceAliases = map[string][]string{
	"monitoring": {"cloudwatch"}, "logs": {"cloudwatchlog"}, "events": {"cloudwatchevent"}, "states": {"sfn"}, "kafka": {"msk"},
	"elasticloadbalancing": {"lb", "alb", "elb"}, "elasticfilesystem": {"efs"}, "es": {"opensearch", "elasticsearch"}, "rds": {"db"},
	"amazonmq": {"mq"}, "cognitoidp": {"cognito"}, "autoscaling": {"applicationautoscaling", "appautoscaling"},
	"pinpoint": {"mobiletargeting"}, "servicecatalog": {"catalog"}, "sso": {"ssoadmin"},
	"ec2": {"vpc", "route", "securitygroup", "networkacl", "volume", "ebs", "eip", "key"},
}

func (o *awsObject) relation(c *call) relation {
	depth, isNamed := o.mentionIn(c)
	if !isNamed {
		return unrelated
	}
	isOfKind := o.arnType != "" && strings.HasSuffix(c.action.joined(), o.arnType) || slices.Contains(o.kind, c.action.last())
	namesKind := isOfKind || slices.Contains(c.action, o.kind.last())
	makesOrRemoves := c.hasVerb("create", "run", "delete")
	switch {
	case c.isTagging():
		return writes
	case c.hasVerb("delete", "terminate", "deregister") && isOfKind, c.Action == "ReleaseAddress", c.hasVerb("schedule") && c.action.last() == "deletion",
		c.isRemoval() && (o.parts != nil || o.kind.last() == "rule"):
		return deletes
	case o.parts != nil || isOfKind:
		return writes
	case makesOrRemoves && namesKind:
		return writesPart
	case makesOrRemoves || depth > 1 && !namesKind:
		return refers
	default:
		return writes
	}
}

// mentionIn reports whether a call names the object, and under how many keys of the request.
func (o *awsObject) mentionIn(c *call) (depth int, isNamed bool) {
	if !o.isInService(c.Service) {
		return 0, false
	}
	isHere := (o.at.Account == "" || c.Account == "" || o.at.Account == c.Account) && (o.at.Region == "" || c.Region == "" || o.at.Region == c.Region)
	if isHere && o.parts != nil && c.carriesAll(o.parts) {
		return 1, true
	}
	for _, p := range c.parameters {
		text := trimAWS(p.text)
		isID := slices.Contains(o.ids, text) && (isHere || isLocator(text)) && !c.isAside(p)
		if isID || isHere && slices.Contains(o.names, text) && o.isCalledSo(c, p) {
			depth, isNamed = min(len(p.keys), cmp.Or(depth, len(p.keys))), true
		}
	}
	if !isNamed && slices.ContainsFunc(c.Resources, func(resource string) bool { return slices.Contains(o.ids, trimAWS(resource)) }) {
		return 1, true
	}
	return depth, isNamed
}

// isInService goes by the ARN, or else by the type's name. The tagging API acts on the objects of all.
func (o *awsObject) isInService(service string) bool {
	service = strings.ReplaceAll(service, "-", "")
	names := append([]string{service}, serviceAliases[service]...)
	if o.service != "" {
		return service == "tagging" || slices.Contains(names, strings.ReplaceAll(o.service, "-", ""))
	}
	// Few of the types of EC2 have its name, but their ids are generated.
	return service == "ec2" && o.ids != nil || slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(o.typeName, name) })
}

// isAside reports whether an id in a request is not what the call acts on: it is a tag's value,
// lies in a document, or has a namesake further up, as a rule's source group has.
func (c *call) isAside(p parameter) bool {
	key := p.key()
	return p.isQuoted || strings.EqualFold(key, "value") || strings.EqualFold(key, "description") ||
		slices.ContainsFunc(c.parameters, func(other parameter) bool {
			return len(other.keys) < len(p.keys) && other.key() == key && other.text != p.text
		})
}

// isCalledSo reports whether a parameter gives the name of an object of this kind, and not of another that has the same name.
func (o *awsObject) isCalledSo(c *call, p parameter) bool {
	if c.isAside(p) {
		return false
	}
	stem := stemOf(wordsOf(p.key()))
	for _, other := range c.parameters {
		if len(other.keys) != 1 || other.key() == p.key() {
			continue
		}
		otherStem := stemOf(wordsOf(other.key()))
		isElsewhere := o.parents[otherStem] != "" && o.parents[otherStem] != path.Base(other.text)
		// The policyName of PutRolePolicy is unique only within the role.
		isWithinOther := otherStem != "" && stem != "" && wordsOf(other.key()).last() == "name" && strings.Contains(c.action.joined(), otherStem+stem)
		if isElsewhere || isWithinOther {
			return false
		}
	}
	if stem == "" || stem == "resource" {
		return len(p.keys) <= 2 && (c.isTagging() || slices.Contains(c.action, o.kind.last()) || o.isKind(c.action.last()))
	}
	return o.isKind(stem)
}

// isKind reports whether a word such as loggroup says what the object is. One with
// no ARN is a setting of another, and has that one's name, as a bucket's policy has.
func (o *awsObject) isKind(stem string) bool {
	kind := o.kind.joined()
	if o.service == "" {
		return strings.Contains(kind, stem)
	}
	return stem == o.arnType || strings.HasSuffix(kind, stem) || stem != "db" && strings.HasSuffix(kind, strings.TrimPrefix(stem, "db"))
}

// stemOf returns what a key such as logGroupName names.
func stemOf(key words) string {
	if slices.Contains([]string{"name", "id", "identifier", "arn", "url"}, key.last()) {
		key = key[:len(key)-1]
	}
	return key.joined()
}
