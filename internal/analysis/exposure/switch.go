package exposure

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// toggle is what a name says of a setting. Its kind is "" for any other name.
type toggle struct {
	kind       kind
	trueIsSafe bool
}

// switchNamed reads a name such as storage_encrypted, disable_logging or block_public_acls.
func switchNamed(name words) toggle {
	negated := name.has("disable", "disabled", "skip", "no", "without", "unencrypted")
	subject := slices.DeleteFunc(slices.Clone(name), func(word string) bool {
		return isOneOf(word, "enable", "enabled", "disable", "disabled", "is", "status", "state",
			"config", "configuration", "options", "type", "types", "mode", "exports")
	})
	if len(subject) == 0 || name.has("debug", "verbose", "ip", "key", "dns", "exclusion", "blocked", "on") {
		return toggle{}
	}
	switch first, last := subject[0], subject[len(subject)-1]; {
	case name.has("public") && name.has("block", "ignore", "restrict", "prevention"):
		return toggle{publicBlock, !negated}
	case name.has("public", "publicly", "anonymous") && (len(subject) == 1 || name.has("access", "accessible", "allow")):
		return toggle{publicAccess, negated}
	case isOneOf(last, "encrypted", "unencrypted", "encryption", "sse"), isOneOf(first, "encrypt", "encryption") && name.has("rest", "transit", "host"),
		name.has("ssl", "tls", "https") && name.has("only", "require", "enforce", "enforcement"):
		return toggle{encryption, !negated}
	case isOneOf(last, "log", "logs", "logging"):
		return toggle{logging, !negated}
	case last == "protection" && name.has("deletion", "delete", "termination", "purge"):
		return toggle{deletionGuard, !negated}
	case last == "termination" && first == "api":
		return toggle{deletionGuard, negated}
	case last == "snapshot" && name.has("final") && negated:
		return toggle{finalSnapshot, false}
	default:
		return toggle{}
	}
}

// addSwitch adds a setting as an opening or as a guard, if it is either.
func (v *view) addSwitch(n node) {
	if n.value == nil || n.name() != strings.ToLower(n.name()) { // providers name their attributes in lower case
		return
	}
	name, depth := wordsOf(n.name()), len(n.names)
	if depth > 1 && isOneOf(n.name(), "enable", "enabled", "disabled", "status", "state") {
		name, depth = append(wordsOf(n.names[depth-2]), name...), depth-1 // the block's name says what is enabled
	}
	t := switchNamed(name)
	safe, known := t.isSafe(n.value)
	if text, isText := n.value.(string); isText && t.kind == "" {
		t.kind = publicAccess
		safe, known = n.isPrivate(strings.ToLower(text))
	}
	if !known {
		return
	}
	scope := n.scope(depth)
	// The provider's own encryption gives way to a key of the owner's.
	if safe || name.has("sse") && firstText(n.holder(), "kms_master_key_id", "kms_key_id") != "" {
		v.guards[scope] = true
		return
	}
	_, isList := n.value.([]any)
	v.openings = append(v.openings, opening{kind: t.kind, scope: scope, byTrue: n.value == true, byRemoval: isList})
}

// isSafe reads the value of a switch: a boolean, a word, or the blocks that set a protection up.
func (t toggle) isSafe(v any) (safe, known bool) {
	if t.kind == "" {
		return false, false
	}
	isSetUp := t.trueIsSafe && (t.kind == encryption || t.kind == logging)
	if list, isList := v.([]any); isList {
		return len(list) > 0, isSetUp
	}
	text, _ := value.Text(v)
	_, isWord := v.(string)
	switch text = strings.ToLower(text); {
	case isOneOf(text, "true", "enabled", "on", "enforced"):
		return t.trueIsSafe, true
	case isOneOf(text, "false", "disabled", "off", "none", "inherited"):
		return !t.trueIsSafe, true
	default: // such as the name of a cipher
		return true, isSetUp && isWord && text != ""
	}
}

// isPrivate reads the settings that choose among words for who has access.
func (n node) isPrivate(text string) (private, known bool) {
	switch n.name() {
	case "visibility":
		return text != "public", text != ""
	case "container_access_type":
		return text == "private", text != ""
	case "default_action":
		return text == "deny", isOneOf(text, "allow", "deny") && n.allWords().has("network")
	default:
		return false, false
	}
}

// scope names the place of a switch. Blocks are told apart by their names, as they may change places.
func (n node) scope(depth int) string {
	parts := slices.Clone(n.names[:depth])
	for i := 1; i < len(n.enclosing); i++ {
		if name := firstText(n.enclosing[i], "name", "device_name", "category", "log_type"); name != "" {
			parts[i-1] += "." + name
		}
	}
	return strings.Join(parts, ".")
}
