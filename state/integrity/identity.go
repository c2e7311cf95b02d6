package integrity

import (
	"bytes"
	"cmp"
	"hash/fnv"
	"path"
	"slices"
	"strings"
	"unique"

	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Identity tells one real object from the others of its provider and type. It
// holds attribute values, which may be secret. The zero Identity is that of a
// data source, and of whatever stands for no real object.
type Identity struct {
	// ID is the object's ARN where Global is set, and otherwise its id.
	ID string
	// Region is the attribute of that name, if any.
	Region string
	// Parent is a digest of the attributes that say what the object is part of,
	// such as bucket or namespace. It is 0 unless ID is only a name, which
	// other parents can use as well.
	Parent uint64
	// Global is set where ID means the same under any provider configuration.
	Global bool
}

// unreal lists the providers whose ids are made up, or are digests of content.
var unreal = []string{"terraform", "null", "random", "time", "tls", "local", "archive", "template", "external", "cloudinit"}

// Identify returns the identity of an object that has its attributes, as it has
// in [state.ReadOptions.Visit].
func Identify(object *state.Object) Identity {
	if object.Address.Mode != addr.Managed || slices.Contains(unreal, path.Base(object.Provider.Source)) {
		return Identity{}
	}
	var id, arn, region []byte
	var parent uint64
	for name, text := range rawjson.Members(object.Attributes) {
		switch {
		case len(text) <= len(`""`) || text[0] != '"':
		case string(name) == "id":
			id = text
		case string(name) == "arn":
			arn = rawjson.Text(text)
		case string(name) == "region":
			region = rawjson.Text(text)
		case namesParent(name):
			digest := fnv.New64a()
			digest.Write(name)
			digest.Write(text)
			parent += digest.Sum64() // a sum, as members come in any order
		}
		if id != nil && isOwn(arn, id) {
			break // nothing else counts, and in a sorted file most members are yet to come
		}
	}
	switch {
	case isOwn(arn, id):
		return Identity{ID: string(arn), Global: true}
	case len(id) == 0:
		return Identity{}
	case parent != 0 && bytes.Count(object.Attributes, id) == 1:
		parent = 0 // no argument chose this id, so the service did
	}
	return Identity{ID: string(rawjson.Text(id)), Region: unique.Make(string(region)).Value(), Parent: parent}
}

// isOwn tells an object's ARN from that of something which it refers to.
func isOwn(arn, id []byte) bool { return len(arn) > 0 && bytes.Contains(arn, rawjson.Text(id)) }

func namesParent(name []byte) bool {
	switch string(name[bytes.LastIndexByte(name, '_')+1:]) {
	case "name", "id", "arn":
		return string(name) != "name"
	case "bucket", "namespace", "cluster", "project", "zone", "location", "database", "schema", "repository",
		"role", "user", "group", "scope", "backend", "dimension", "kind", "manager", "qualifier":
		return true
	}
	return false
}

// owner is an object with its identity.
type owner struct {
	*state.Object
	*Identity
}

// compareOwners returns 0 for the owners of one real object.
func compareOwners(a, b owner) int {
	if c := strings.Compare(a.ID, b.ID); c != 0 {
		return c
	}
	c := cmp.Or(strings.Compare(a.Address.Type, b.Address.Type), strings.Compare(a.Region, b.Region), cmp.Compare(a.Parent, b.Parent))
	if c != 0 || a.Global && b.Global || a.Provider == b.Provider {
		return c
	}
	return strings.Compare(a.Provider.String(), b.Provider.String())
}

// sharedObjects gives one problem for each set of resources that share objects.
func sharedObjects(s *state.State, identities []Identity) (problems []Problem) {
	owners := make([]owner, 0, len(identities))
	for i := range min(len(identities), len(s.Objects)) {
		if identities[i].ID != "" && s.Objects[i].Deposed == "" {
			owners = append(owners, owner{&s.Objects[i], &identities[i]})
		}
	}
	slices.SortFunc(owners, compareOwners)
	places := map[[2]addr.Resource]int{}
	for same := range runs(owners, func(a, b owner) bool { return compareOwners(a, b) == 0 }) {
		slices.SortFunc(same, func(a, b owner) int { return compareObjects(a.Object, b.Object) })
		// One address twice is another problem.
		same = slices.CompactFunc(same, func(a, b owner) bool { return a.Address == b.Address })
		if len(same) == 1 {
			continue
		}
		pair := [2]addr.Resource{same[0].Address.Resource(), same[len(same)-1].Address.Resource()}
		if _, seen := places[pair]; !seen {
			places[pair], problems = len(problems), append(problems, Problem{Kind: DuplicateObject})
		}
		for _, o := range same {
			problems[places[pair]].Objects = append(problems[places[pair]].Objects, o.Object)
		}
	}
	// The order must tell nothing about the ids.
	for _, problem := range problems {
		slices.SortFunc(problem.Objects, compareObjects)
	}
	slices.SortFunc(problems, func(a, b Problem) int { return compareObjects(a.Objects[0], b.Objects[0]) })
	return problems
}
