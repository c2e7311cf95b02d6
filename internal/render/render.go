// Package render writes a report in each format. A format shows what the report
// holds and decides nothing itself.
package render

import (
	"encoding/json"
	"io"
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/render/table"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Options apply to the table format.
type Options = table.Options

// Format writes a report.
type Format func(io.Writer, *report.Report, Options) error

var formats = map[string]Format{
	"table": table.Write,
	"json":  JSON,
}

// Find returns the format of a name, or nil.
func Find(name string) Format { return formats[name] }

// Names lists the formats.
func Names() []string { return slices.Sorted(maps.Keys(formats)) }

// JSON writes the report itself.
func JSON(w io.Writer, r *report.Report, _ Options) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
