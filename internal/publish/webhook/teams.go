package webhook

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// teamsLimit is for the lines of a card, in bytes of JSON. Teams takes 28 KB, and this
// leaves room for the rest of the message even if each character is counted as two bytes.
const teamsLimit = 13_000

// richTextBlock is the element of an Adaptive Card that reads no Markdown, as a TextBlock would.
type richTextBlock struct {
	Type    string    `json:"type"`
	Inlines []textRun `json:"inlines"`
	Spacing string    `json:"spacing"`
}

type textRun struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	FontType string `json:"fontType,omitempty"`
	Weight   string `json:"weight,omitempty"`
}

// teamsEscapes breaks up {{DATE(…)}}, which is evaluated even in a TextRun, and the tag of a mention.
var teamsEscapes = strings.NewReplacer("{", "{\u200b", "<", "<\u200b")

func paragraph(spans ...span) richTextBlock {
	block := richTextBlock{Type: "RichTextBlock", Spacing: "Small"}
	for _, s := range spans {
		run := textRun{Type: "TextRun", Text: teamsEscapes.Replace(s.text)}
		if s.isName {
			run.FontType = "Monospace"
		}
		block.Inlines = append(block.Inlines, run)
	}
	return block
}

// teamsMessage has the shape that the webhook of a Teams workflow takes.
func teamsMessage(events []Event) ([]byte, error) {
	heading := paragraph(words("tfstrata: " + summary(events)))
	heading.Inlines[0].Weight = "Bolder"
	body, size := []richTextBlock{heading}, 0
	for i, event := range events {
		next := paragraph(append([]span{words("• ")}, line(event)...)...)
		encoded, err := json.Marshal(next)
		if err != nil {
			return nil, err
		}
		size += len(encoded) + len(",")
		if size > teamsLimit {
			body = append(body, paragraph(words(andMore(len(events)-i))))
			break
		}
		body = append(body, next)
	}
	return json.Marshal(map[string]any{
		"type": "message",
		"attachments": []any{map[string]any{
			"contentType": "application/vnd.microsoft.card.adaptive",
			"contentUrl":  nil,
			"content": map[string]any{
				"$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
				"type":    "AdaptiveCard",
				"version": "1.2",
				"body":    body,
				"msteams": map[string]string{"width": "Full"},
			},
		}},
	})
}

// teamsTransport gives an answer its true status. The older webhooks, those of
// Office 365 connectors, answer 200 and name a failure in the body.
type teamsTransport struct{ next http.RoundTripper }

var connectorFailure = regexp.MustCompile(`Microsoft Teams endpoint returned HTTP error ([45]\d\d)`)

func (t teamsTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK {
		return response, err
	}
	start, _ := io.ReadAll(io.LimitReader(response.Body, 4096)) // an answer that breaks off is judged by what came
	if match := connectorFailure.FindSubmatch(start); match != nil {
		response.StatusCode, _ = strconv.Atoi(string(match[1])) // three digits
	}
	return response, nil
}
