package redact

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const secretWords = `pass(?:word|wd|phrase)s?|pwd|secrets?|token|credentials?|psk|kube_?config|connection_?strings?|authorization|` +
	`(?:private|api|secret|access|account|auth|client|encryption|license|master|primary|secondary|shared|signing)_?keys?`

var (
	secretName = regexp.MustCompile(`(?:^|_)(?:` + secretWords + `)(?:_|$)|(?:password|passwd|secret|token)$|_pass$`)
	// aboutSecret matches the names of what describes a secret or points to one.
	aboutSecret = regexp.MustCompile(`_(?:ids?|arns?|names?|version|type|length|count|enabled|required|status|algorithm|` +
		`policy|policies|ttl|expiry|expiration|validity|units|endpoint|path|file|ref|mode|method|days|source|scopes?)$`)
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|[^A-Za-z0-9]+`)

	// secretText matches what is a secret wherever it stands.
	secretText = regexp.MustCompile(strings.Join([]string{
		`(?s:-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [A-Z0-9 ]*-----|$))`,
		`://[^/\s:@]*:[^/\s@]+@`, // a password in a URL
		`\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk_live_|hvs\.)[\w-]{16,}`,
		`\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`, // a JSON web token
		`hooks\.slack\.com/services/[\w/]+`,
		`(?i:\bbearer [\w.~+/-]{16,})`,
	}, "|"))
	// secretHints has, for each pattern of secretText, a part of all that it matches.
	secretHints = []string{" ", "@", "gh", "github_pat_", "glpat-", "xox", "sk_live_", "hvs.", "eyJ", "hooks.slack"}
	// assignment matches NAME=value and NAME: value in scripts and configuration.
	assignment = regexp.MustCompile(`([A-Za-z][\w.-]*)["']?(?:[ \t]*=[ \t]*|:[ \t]+|["']:)("[^"\n]+"|'[^'\n]+'|[^\s"',;&=]+)`)
	// quotedAssignment matches just those that an error quotes from code or from a
	// URL. Its own words, such as "token: expired", are not among them.
	quotedAssignment = regexp.MustCompile(`([A-Za-z][\w-]*)[ \t]*=[ \t]*"((?:[^"\\\n]|\\.)+)"|[?&]([A-Za-z][\w-]*)=([^\s"'&]+)`)
	base64Text       = regexp.MustCompile(`^[A-Za-z0-9+/]{12,}={0,2}$`)
)

// isSecretName reports whether an attribute or key is named like a secret, in
// snake, kebab or camel case.
func (r *Redactor) isSecretName(name string) bool {
	is, known := r.names[name]
	if !known {
		words := strings.ToLower(wordStart.ReplaceAllString(name, "${1}_${2}"))
		is = secretName.MatchString(words) && !aboutSecret.MatchString(words)
		r.names[name] = is
	}
	return is
}

// assigned returns the values that a text assigns to secret-like names.
func (r *Redactor) assigned(text string) (values []string) {
	if !strings.ContainsAny(text, "= \t\"'") {
		return nil
	}
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		if r.isSecretName(match[1]) {
			values = append(values, strings.Trim(match[2], `"'`))
		}
	}
	return values
}

var labels = []string{"name", "key", "Name", "Key"}

// IsLabel reports whether a member can make the value beside it a secret.
func IsLabel(name string) bool { return slices.Contains(labels, name) }

// isSecretPair reports whether an object is {name: "DB_PASSWORD", value: ...},
// as environment variables and parameters are written.
func (r *Redactor) isSecretPair(object map[string]any) bool {
	for _, label := range labels {
		if name, ok := object[label].(string); ok && r.isSecretName(name) {
			return true
		}
	}
	return false
}

// unpack returns the text that a string holds in base64, compressed or not, as
// user data does.
func unpack(text string) (string, bool) {
	if len(text)%4 != 0 || !base64Text.MatchString(text) {
		return "", false
	}
	plain, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", false
	}
	if zipped, err := gzip.NewReader(bytes.NewReader(plain)); err == nil {
		plain, _ = io.ReadAll(io.LimitReader(zipped, 1<<20)) // whatever came before an error is still worth a look
		return string(plain), true
	}
	return string(plain), utf8.Valid(plain)
}

// looksSecret reports whether [secretText] matches. Nearly all text lacks what
// each of its patterns needs, which is much faster to see.
func looksSecret(text string) bool {
	return slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(text, hint) }) && secretText.MatchString(text)
}
