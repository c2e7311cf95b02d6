package forge

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/childenv"
)

// CI is what a job's variables say of it. Any part may be missing.
type CI struct {
	// PullRequest is the number of the pull or merge request, or 0. NoPullRequest then says why, and how to get one.
	PullRequest   int64
	NoPullRequest error
	// OnSideBranch is set where the branch is known, and is not the default one.
	OnSideBranch bool
	// Commit is the one that the job runs on, Checkout its folder, and LogURL the page with its log.
	Commit, Checkout, LogURL string
}

// Find returns the forge that a CI job's variables name. It sends nothing, and knows no default
// host. tell is told of long waits.
func Find(getenv func(string) string, tell func(string)) (f *Forge, err error) {
	isGitHub := getenv("GITHUB_REPOSITORY")+getenv("GITHUB_API_URL") != ""
	isGitLab := getenv("CI_PROJECT_ID")+getenv("CI_API_V4_URL") != ""
	switch {
	// A job on GitLab may set GitHub's variables for a provider, and the other way round.
	case isGitLab && getenv("GITHUB_ACTIONS") == "" && (getenv("GITLAB_CI") != "" || getenv("GITHUB_API_URL") == ""):
		f, err = findGitLab(getenv)
	case isGitHub:
		f, err = findGitHub(getenv)
	default:
		return nil, errors.New("this is no job of GitHub Actions or GitLab CI: set GITHUB_API_URL, GITHUB_REPOSITORY and GITHUB_TOKEN, " +
			"or CI_API_V4_URL, CI_PROJECT_ID and GITLAB_TOKEN")
	}
	if err != nil {
		return nil, err
	}
	f.client.tell = tell
	if !linkable.MatchString(f.LogURL) {
		f.LogURL = ""
	}
	return f, nil
}

// Token is the secret that the requests carry.
func (f *Forge) Token() string { return f.client.token }

var (
	// linkable matches a URL that can stand in a Markdown link as it is.
	linkable   = regexp.MustCompile(`^https?://[\w.:-]+/[\w./-]+$`)
	tokenShape = regexp.MustCompile(`^[!-~]+$`)
)

// apiIn reads the variable that holds the API's URL. An error never quotes it, as it may hold a password.
func apiIn(getenv func(string) string, name, example string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(getenv(name), "/"))
	switch {
	case getenv(name) == "":
		return nil, fmt.Errorf("%s is not set: set it to the URL of the API, such as %s", name, example)
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.User != nil || u.RawQuery != "":
		return nil, fmt.Errorf("%s is not a plain http or https URL: write it as %s", name, example)
	default:
		return u.ResolveReference(&url.URL{Path: u.Path + "/"}), nil
	}
}

// tokenIn returns the first token that is set, tfstrata's own before those of the names.
func tokenIn(getenv func(string) string, fix string, names ...string) (string, error) {
	for _, name := range append([]string{childenv.PublishToken}, names...) {
		switch token := strings.TrimSpace(getenv(name)); {
		case tokenShape.MatchString(token):
			return token, nil
		case token != "":
			return "", fmt.Errorf("%s holds more than a token: take out the spaces and further lines", name)
		}
	}
	return "", fmt.Errorf("%s is not set: %s", names[0], fix)
}
