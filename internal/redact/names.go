package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/redact/document"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

const (
	keyKinds    = `(?:private|api|secret|access|account|auth|client|encryption|license|master|primary|secondary|shared|signing)_?key`
	secretWords = `pass(?:word|wd|phrase)|pwd|secret|token|credentials?|psk|kube_?config|connection_?string|conn_str|authorization|` + keyKinds
)

var (
	// secretName matches a name that ends in what it is: a secret.
	secretName = regexp.MustCompile(`(?:^|_)(?:` + secretWords + `|pass|sig|amz_signature)$|(?:password|passwd|secret|token|requirepass)$`)
	// secretTopic matches one that has to do with secrets.
	secretTopic = regexp.MustCompile(`(?:^|_)(?:(?:` + secretWords + `)(?:_|$)|(?:password|passwd|passphrase|secret|connection_?string|` + keyKinds + `)s(?:_|$))`)
	// describing matches the names of what describes a secret or points to one, and
	// flags such as --no-password.
	describing = regexp.MustCompile(`(?:^|_)(?:ids?|arns?|names?|version|type|length|count|enabled|required|status|algorithm|` +
		`policy|policies|ttl|expiry|expiration|validity|units|endpoint|path|file|ref|mode|method|days|source|scopes?|stdin)$|^_no_pass`)
	labelName = regexp.MustCompile(`(?:^|_)(?:name|key|path|variable|parameter)$|^kind$`)
	valueName = regexp.MustCompile(`(?:^|_)value$`)
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|[^A-Za-z0-9]+`)

	// stems has a part of each name that secretName or secretTopic matches.
	stems = []string{"pass", "pwd", "secret", "token", "credential", "psk", "kube", "conn", "authorization", "key", "sig"}
)

// naming is what a name says of the value that it stands for.
type naming struct {
	// sure is 0 unless the value is taken for a secret.
	sure       certainty
	describing bool
	// label and value are the two members of a pair, as in {name: "DB_PASSWORD", value: ...}.
	label, value bool
}

// judge reads a name in snake, kebab or camel case.
func judge(name string) naming {
	words := strings.ToLower(wordStart.ReplaceAllString(name, "${1}_${2}"))
	n := naming{describing: describing.MatchString(words), label: labelName.MatchString(words), value: valueName.MatchString(words)}
	switch {
	case n.describing:
	case secretName.MatchString(words):
		n.sure = named
	case secretTopic.MatchString(words):
		n.sure = incidental
	}
	return n
}

// IsSecretName reports whether a name makes its value a secret.
func IsSecretName(name string) bool { return hasStem(name) && judge(name).sure > 0 }

func hasStem(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(text, stem) })
}

func (r *Redactor) naming(name string) naming {
	n, known := r.names[name]
	if !known {
		n = judge(name)
		r.names[name] = n
	}
	return n
}

// sureOf judges a name that stands as a value. There are too many of those to remember all.
func (r *Redactor) sureOf(name any) certainty {
	if text, _ := name.(string); hasStem(text) && !strings.ContainsAny(text, "=\n") {
		return r.naming(text).sure
	}
	return 0
}

// IsLabel reports whether a member can make the value beside it a secret.
func (r *Redactor) IsLabel(name string) bool { return r.naming(name).label }

// byName returns how sure it is that a member is a secret, going by its name or
// its label. A list of blocks with such a name mostly describes a secret, and is
// judged by its own members.
func (r *Redactor) byName(object map[string]any, name string) certainty {
	n := r.naming(name)
	sure := n.sure
	if n.value {
		for label, text := range object {
			if r.naming(label).label {
				sure = max(sure, r.sureOf(text))
			}
		}
	}
	if (name == "data" || name == "stringData") && object["kind"] == "Secret" { // of Kubernetes
		sure = named
	}
	if sure == 0 || !canBeSecret(object[name]) {
		return 0
	}
	return sure
}

func canBeSecret(v any) bool {
	switch v := v.(type) {
	case bool:
		return false
	case string:
		return v != "" && !reference.MatchString(v)
	case []any:
		return len(v) > 0 && !isObject(v[0])
	default:
		return !value.IsEmpty(v)
	}
}

func isObject(v any) bool {
	_, is := v.(map[string]any)
	return is
}

// byFlag is [Redactor.byName] for an element that follows a flag, in the
// arguments of a command.
func (r *Redactor) byFlag(list []any, i int) certainty {
	argument, _ := list[i].(string)
	if i == 0 || strings.HasPrefix(argument, "--") || !isFlag(list[i-1]) {
		return 0
	}
	if sure := r.sureOf(list[i-1]); sure > 0 && canBeSecret(argument) {
		return sure
	}
	return 0
}

func isFlag(v any) bool {
	text, _ := v.(string)
	return strings.HasPrefix(text, "-") && !strings.ContainsAny(text, "= ")
}

// eachNamed calls visit with each part of a value that is a secret by its name,
// in the documents that its strings hold too.
func (r *Redactor) eachNamed(v any, visit func(secret any, sure certainty)) {
	r.walkNamed(v, visit, func(text string) {
		if !mayName(text) {
			return
		}
		for inner := range document.Within(text) {
			r.walkNamed(inner, visit, func(string) {})
		}
	})
}

// mayName reports whether a text may hold a document that names a secret.
func mayName(text string) bool {
	return strings.ContainsAny(text, " \t\n=<\"'") && (hasStem(text) || strings.Contains(text, " -")) ||
		strings.ContainsAny(text, "@%") || document.HasEncoded(text)
}

func (r *Redactor) walkNamed(v any, visit func(secret any, sure certainty), visitText func(string)) {
	switch v := v.(type) {
	case map[string]any:
		for name, member := range v {
			if sure := r.byName(v, name); sure > 0 {
				visit(member, sure)
			}
			r.walkNamed(member, visit, visitText)
		}
	case []any:
		for i, element := range v {
			if sure := r.byFlag(v, i); sure > 0 {
				visit(element, sure)
			}
			r.walkNamed(element, visit, visitText)
		}
	case document.Words:
		// A sentence has words after "password" too, so without a flag the looks decide.
		for i := 1; i < len(v); i++ {
			if sure := r.byFlag(v, i); sure > 0 {
				visit(v[i], sure)
			} else if looksGenerated(textOf(v[i])) && r.sureOf(v[i-1]) == named {
				visit(v[i], named)
			}
		}
	case string:
		visitText(v)
	}
}
