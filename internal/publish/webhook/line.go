package webhook

import (
	"fmt"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// spanLimit is in bytes. The spans of any one event fit the smallest message.
const spanLimit = 400

// span is a piece of a line in a chat. Each service has its own way to keep it from becoming markup.
type span struct {
	text string
	// isName is set for a stack or an address, which is shown as code.
	isName bool
}

func words(s string) span { return span{text: shortened(s)} }

func name(s string) span { return span{text: shortened(s), isName: true} }

func shortened(s string) string {
	s = text.Visible(s)
	if len(s) > spanLimit {
		return strings.ToValidUTF8(s[:spanLimit], "") + "…"
	}
	return s
}

// line says what an event is.
func line(event Event) []span {
	stack := name(report.Title(event.Stack, event.Workspace))
	switch event.Kind {
	case Failing:
		return []span{stack, words(" could not be checked: see the run's log")}
	case Recovered:
		return []span{stack, words(" is being checked again")}
	}
	spans := []span{words(fmt.Sprintf("%s %s in ", event.Kind, event.Severity)), stack, words(": " + event.Rule)}
	if place := strings.TrimSpace(event.Address + " " + event.Path); place != "" {
		spans = append(spans, words(" "), name(place))
	}
	if event.Exposes != "" {
		spans = append(spans, words(": "+event.Exposes))
	}
	return spans
}

// andMore ends a message that was cut.
func andMore(left int) string { return fmt.Sprintf("… and %d more", left) }

// bulleted lists under a heading as many events as fit in limit bytes, and counts the rest.
func bulleted(heading string, events []Event, limit int, markup func(span) string) string {
	body := heading
	for i, event := range events {
		next := "\n• "
		for _, s := range line(event) {
			next += markup(s)
		}
		if len(body)+len(next) > limit-len("\n"+andMore(len(events))) {
			return body + "\n" + andMore(len(events)-i)
		}
		body += next
	}
	return body
}
