package webhook

import (
	"encoding/json"
	"strings"
)

// slackLimit is what Slack shows of a text block, in bytes to be safe.
const slackLimit = 3000

func slackMessage(events []Event) ([]byte, error) {
	return json.Marshal(map[string]string{"text": bulleted("*tfstrata:* "+summary(events), events, slackLimit, slackMarkup)})
}

// slackEscapes keeps a name from becoming a mention, a link or markup, in Slack and
// in the receivers that imitate it.
var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'", "@", "@\u200b")

func slackMarkup(s span) string {
	if s.isName {
		return "`" + slackEscapes.Replace(s.text) + "`"
	}
	return slackEscapes.Replace(s.text)
}
