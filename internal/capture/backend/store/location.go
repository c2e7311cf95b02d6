package store

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Location names a state. It holds no secret.
type Location struct {
	Scheme string
	// Container is what one set of credentials is for: a bucket, ACCOUNT/CONTAINER, HOST/ORG or HOST/PROJECT.
	Container string
	Key       string
	// Version is "" for the current one.
	Version string
}

// forms has the form of each scheme's URLs. All but the last part are the container.
var forms = map[string]string{
	"s3":     "BUCKET/KEY",
	"gs":     "BUCKET/OBJECT",
	"az":     "ACCOUNT/CONTAINER/BLOB",
	"hcp":    "HOST/ORG/WORKSPACE",
	"gitlab": "HOST/PROJECT/NAME",
}

const versionMark = "?version="

// IsURL reports whether a target is meant as the URL of a state.
func IsURL(target string) bool {
	scheme, _, found := strings.Cut(target, "://")
	return found && forms[scheme] != ""
}

// ParseURL takes the key as it is written, as the clouds' own tools do. Its errors do not
// quote the URL, which a user may have given a token.
func ParseURL(text string) (Location, error) {
	scheme, rest, _ := strings.Cut(text, "://")
	rest, version, versioned := strings.Cut(rest, versionMark)
	depth := strings.Count(forms[scheme], "/")
	parts := strings.SplitN(rest, "/", depth+1)
	version, err := url.PathUnescape(version)
	switch {
	case strings.Contains(rest, "?") || strings.Contains(version, "&") || strings.Contains(parts[0], "@"):
		return Location{}, errors.New("the URL of a state takes no credentials and no query but ?version=ID: give them in the environment, or with --backend-config")
	case len(parts) <= depth || strings.Contains("/"+strings.Join(parts[:depth], "/")+"/", "//") || parts[depth] == "" || err != nil || versioned && version == "":
		return Location{}, fmt.Errorf("the URL names no state: write %s://%s, and add ?version=ID for an earlier one", scheme, forms[scheme])
	}
	return Location{scheme, strings.Join(parts[:depth], "/"), parts[depth], version}, nil
}

// At returns the location of a version.
func (l Location) At(version string) Location {
	l.Version = version
	return l
}

// IsURL reports whether [ParseURL] reads what String returns.
func (l Location) IsURL() bool { return forms[l.Scheme] != "" && !strings.Contains(l.Key, "?") }

func (l Location) String() string {
	text := l.Scheme + "://" + l.Container
	if l.Key != "" {
		text += "/" + l.Key
	}
	if l.Version != "" {
		text += versionMark + l.Version
	}
	return text
}
