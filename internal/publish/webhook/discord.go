package webhook

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
)

const (
	// discordLimit is the longest content that Discord takes, in bytes to be safe.
	discordLimit = 2000
	// suppressEmbeds is the flag that keeps Discord from fetching a URL to preview it.
	suppressEmbeds = 1 << 2
)

func discordMessage(events []Event) ([]byte, error) {
	type allowedMentions struct {
		// Parse has to be an empty list. Without it, every user who is mentioned is notified.
		Parse []string `json:"parse"`
	}
	return json.Marshal(struct {
		Content         string          `json:"content"`
		AllowedMentions allowedMentions `json:"allowed_mentions"`
		Flags           int             `json:"flags"`
	}{bulleted("**tfstrata:** "+summary(events), events, discordLimit, discordMarkup), allowedMentions{[]string{}}, suppressEmbeds})
}

// discordSyntax matches what can make emphasis, a spoiler, code, a link, a mention or an emoji
// within a line. A colon before a space makes none, and is matched only to be left alone.
var discordSyntax = regexp.MustCompile(": |[:\\\\*_~|`<\\[@]")

func discordMarkup(s span) string {
	if s.isName {
		return "`" + strings.ReplaceAll(s.text, "`", "'") + "`"
	}
	return discordSyntax.ReplaceAllStringFunc(s.text, func(match string) string {
		if match == ": " {
			return match
		}
		return `\` + match
	})
}

// withConfirmation has Discord answer once it has saved the message. By default it
// answers 204 at once, also for a message that it then loses.
func withConfirmation(address url.URL) string {
	query := address.Query()
	query.Set("wait", "true")
	address.RawQuery = query.Encode()
	return address.String()
}
