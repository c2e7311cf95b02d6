package terraform

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
)

// PlanLog is what the output of plan -json says.
type PlanLog struct {
	StartedAt time.Time
	// Drifted counts the objects that the refresh changed.
	Drifted int
	// Moved leads from the address of each moved object to its previous one. Only a refresh-only plan lists them all.
	Moved map[string]string

	errors []Diagnostic
}

type logMessage struct {
	Type       string
	Timestamp  time.Time `json:"@timestamp"`
	Diagnostic tfjson.Diagnostic
	Change     struct {
		Action   string
		Resource struct{ Addr string }
		Previous struct{ Addr string } `json:"previous_resource"`
	}
}

func parseLog(text []byte) PlanLog {
	log := PlanLog{Moved: map[string]string{}}
	for line := range bytes.Lines(text) {
		var message logMessage
		_ = json.Unmarshal(line, &message) // a member of another type leaves the rest to be read
		log.StartedAt = cmp.Or(log.StartedAt, message.Timestamp)
		if message.Diagnostic.Severity == tfjson.DiagnosticSeverityError {
			log.errors = append(log.errors, diagnosticOf(message.Diagnostic))
		}
		if message.Type != "resource_drift" {
			continue
		}
		if change := message.Change; change.Previous.Addr != "" {
			log.Moved[change.Resource.Addr] = change.Previous.Addr
		}
		if message.Change.Action != "move" {
			log.Drifted++
		}
	}
	return log
}

func diagnosticOf(logged tfjson.Diagnostic) Diagnostic {
	d := Diagnostic{Summary: logged.Summary, Detail: logged.Detail, Address: logged.Address}
	if source := logged.Range; source != nil {
		d.File, d.Line = source.Filename, source.Start.Line
	}
	if snippet := logged.Snippet; snippet != nil && snippet.Context != nil {
		d.block, _, _ = strings.Cut(*snippet.Context, " ")
	}
	return d
}
