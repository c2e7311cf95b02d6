package events

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
)

// gcpName is a resource's name, taken apart. Services leave out the project or the location as they please.
type gcpName struct{ project, location, rest string }

// parseGCPName reads a relative name, a full one or a self link.
func parseGCPName(text string) (name gcpName) {
	if strings.Contains(text, "//") {
		text = gcpHost.ReplaceAllString(text, "")
	}
	take := func(collections ...string) string {
		collection, after, _ := strings.Cut(text, "/")
		if !slices.Contains(collections, collection) {
			return ""
		}
		var taken string
		taken, text, _ = strings.Cut(after, "/")
		return taken
	}
	name.project = take("projects", "namespaces")
	name.location = take("zones", "regions", "locations")
	name.rest = strings.TrimPrefix(text, "global/")
	if bucket, isBucket := strings.CutPrefix(name.rest, "b/"); isBucket {
		name.rest = "buckets/" + bucket
	}
	return name
}

var (
	gcpHost = regexp.MustCompile(`^(?:https?:)?//[^/]+/(?:(?:[a-z]+/)?(?:v\d\w*|beta|alpha)/)?`)
	// gcpPolicyType matches the types that stand for the IAM policy of another object, or a part of it.
	gcpPolicyType = regexp.MustCompile(`_iam_(?:member|binding|policy|audit_config)$`)
	// gcpPolicyPart matches what such an id adds to the name of that object.
	gcpPolicyPart = regexp.MustCompile(`/(?:(?:projects|organizations)/[^/]+/)?roles/.*|/audit_config/.*`)
	// sharedCollection matches the names that the resources of several services have.
	sharedCollection = regexp.MustCompile(`^(?:instances|clusters|jobs|services|repositories|snapshots)/`)
)

func (n gcpName) key() string {
	if n.rest == "" {
		return "projects/" + n.project
	}
	return n.rest
}

// projectID returns "" for a wildcard, and for a number, which cannot be compared with an id.
func (n gcpName) projectID() string {
	if strings.Trim(n.project, "0123456789_-") == "" {
		return ""
	}
	return n.project
}

// gcpObject is an object as Cloud Audit Logs name it.
type gcpObject struct {
	kind     words
	names    []gcpName
	isPolicy bool
}

func newGCPObject(typeName string, a attributes) *gcpObject {
	o := &gcpObject{kind: wordsOf(strings.TrimPrefix(typeName, "google_")), isPolicy: gcpPolicyType.MatchString(typeName)}
	id := a["id"]
	if o.isPolicy {
		id = gcpPolicyPart.ReplaceAllString(id, "")
	}
	texts := []string{id, a["self_link"], a["name"]}
	switch {
	case typeName == "google_storage_bucket":
		texts = append(texts, "buckets/"+id)
	case typeName == "google_service_account" && a["unique_id"] != "":
		texts = append(texts, "serviceAccounts/"+a["unique_id"])
	case o.isPolicy && id != "" && id == a["project"]:
		texts = append(texts, "projects/"+id)
	}
	for _, text := range texts {
		name := parseGCPName(text)
		if !strings.Contains(text, "/") {
			continue
		}
		if !strings.HasPrefix(name.rest, "buckets/") { // a bucket's name is unique in the world
			name.project = cmp.Or(name.projectID(), a["project"], name.project)
		}
		o.names = append(o.names, name)
	}
	return o
}

func (o *gcpObject) scope() evidence.Scope { return evidence.Scope{Cloud: evidence.GCP} }

func (o *gcpObject) keys() (keys []string) {
	for _, name := range o.names {
		keys = appendNew(keys, name.key())
	}
	return keys
}

func (o *gcpObject) relation(c *call) relation {
	called := parseGCPName(c.Resources[0])
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	isNamed := slices.ContainsFunc(o.names, func(own gcpName) bool {
		return own.key() == called.key() && agree(own.projectID(), cmp.Or(called.projectID(), c.Project)) && agree(own.location, called.location)
	})
	switch {
	case !isNamed, sharedCollection.MatchString(called.rest) && !o.isInService(c.Service):
		return unrelated
	case c.hasVerb("delete") && (len(c.action) == 1 || slices.Contains(o.kind, c.action.last())):
		return deletes
	case o.isPolicy && !slices.Contains(c.action, "iam"):
		return unrelated
	default:
		return writes
	}
}

// isInService compares a service such as cloudsql with a type such as sql_database_instance.
func (o *gcpObject) isInService(service string) bool {
	stem := wordsOf(strings.TrimSuffix(strings.TrimPrefix(service, "cloud"), "admin")).joined()
	return strings.HasPrefix(strings.TrimPrefix(o.kind.joined(), "cloud"), stem)
}
