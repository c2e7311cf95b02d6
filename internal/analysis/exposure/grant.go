package exposure

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// addPolicy adds the wildcards in the statements of a policy document that allow something.
func (v *view) addPolicy(n node, statements any) {
	for _, element := range elements(statements) {
		statement, _ := element.(map[string]any)
		if firstText(statement, "Effect") != "allow" {
			continue
		}
		actions := texts(statement["Action"])
		if statement["NotAction"] != nil {
			actions = []string{allButSome}
		}
		for _, action := range actions {
			if action == "*:*" {
				action = "*"
			}
			o := opening{
				action: action, quotes: n.names[:1], conditional: !value.IsEmpty(statement["Condition"]),
				everywhere: slices.Contains(texts(statement["Resource"]), "*") || statement["NotResource"] != nil,
			}
			if isWildcard(o.action) {
				o.kind = anyAction
				v.openings = append(v.openings, o)
			}
			// A condition, such as on the caller's organisation, may be all that names the principal.
			if admitsAnyone(statement) && !o.conditional {
				o.kind = anyPrincipal
				v.openings = append(v.openings, o)
			}
		}
	}
}

// allButSome stands for NotAction. As a pattern it matches any action of a service, and * matches it.
const allButSome = "?*:*"

func isWildcard(action string) bool { return action == "*" || strings.HasSuffix(action, ":*") }

func admitsAnyone(statement map[string]any) bool {
	byKind, _ := statement["Principal"].(map[string]any)
	return statement["Principal"] == "*" || slices.Contains(texts(byKind["AWS"]), "*") || statement["NotPrincipal"] != nil
}

// addGrant adds a wildcard or a public grant that stands in an attribute of its own.
func (v *view) addGrant(n node, text string) {
	var found []opening
	switch name := n.name(); {
	case text == "*" && isOneOf(name, "verbs", "actions", "data_actions"):
		scope := slices.Concat(texts(n.holder()["resources"]), texts(n.holder()["resource_names"]))
		found = []opening{{kind: anyAction, action: text, everywhere: len(scope) == 0 || slices.Equal(scope, []string{"*"})}}
	case strings.HasSuffix(text, ":iam::aws:policy/AdministratorAccess") && wordsOf(name).has("arn", "arns") && !n.allWords().has("boundary"):
		found = []opening{{kind: anyAction, action: "*", everywhere: true}}
	case text == "*" && name == "principal" && !isNarrowed(n.holder()):
		found = []opening{{kind: anyPrincipal, action: "*"}}
	case isEveryone(text), isPublicACL(name, text):
		found = publicGrants(text + " " + n.setting("role", "permission"))
	}
	if len(found) > 0 && !n.refuses() {
		v.openings = append(v.openings, found...)
	}
}

func isNarrowed(permission map[string]any) bool {
	return firstText(permission, "source_arn", "source_account", "principal_org_id", "organization_id") != "" || !value.IsEmpty(permission["condition"])
}

func isEveryone(text string) bool {
	last := text[strings.LastIndexByte(text, ':')+1:] // a role may go before it, as in READER:allUsers
	return isOneOf(last, "allUsers", "allAuthenticatedUsers") ||
		isOneOf(text, "system:anonymous", "system:unauthenticated", "system:authenticated") ||
		strings.HasSuffix(text, "/groups/global/AllUsers") || strings.HasSuffix(text, "/groups/global/AuthenticatedUsers")
}

func isPublicACL(name, text string) bool {
	return isOneOf(text, "public-read", "public-read-write", "authenticated-read", "publicRead", "publicReadWrite", "authenticatedRead") &&
		wordsOf(name).has("acl")
}

// publicGrants tells reading from all else, so that a step back to reading is no news.
func publicGrants(role string) []opening {
	if w := wordsOf(role); w.has("read", "reader", "viewer") && !w.has("write") {
		return []opening{{kind: publicGrant, action: "read"}}
	}
	return []opening{{kind: publicGrant, action: "*"}}
}
