// Package render writes a report in each format. A format shows what the report
// holds and decides nothing itself.
package render

import (
	"io"
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/render/graph"
	"github.com/tfstrata/tfstrata/internal/render/html"
	"github.com/tfstrata/tfstrata/internal/render/junit"
	"github.com/tfstrata/tfstrata/internal/render/markdown"
	"github.com/tfstrata/tfstrata/internal/render/prometheus"
	"github.com/tfstrata/tfstrata/internal/render/sarif"
	"github.com/tfstrata/tfstrata/internal/render/table"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Options say how to render. A format takes those that bear on it.
type Options struct {
	table.Options
	// FailOn and NewOnly say which findings fail the run.
	FailOn  report.Severity
	NewOnly bool
}

// Format writes a report.
type Format func(io.Writer, *report.Report, Options) error

var formats = map[string]Format{
	"table":      func(w io.Writer, r *report.Report, o Options) error { return table.Write(w, r, o.Options) },
	"junit":      func(w io.Writer, r *report.Report, o Options) error { return junit.Write(w, r, o.FailOn, o.NewOnly) },
	"json":       writeJSON,
	"html":       func(w io.Writer, r *report.Report, _ Options) error { return html.Write(w, r) },
	"markdown":   func(w io.Writer, r *report.Report, _ Options) error { return markdown.Write(w, r) },
	"sarif":      func(w io.Writer, r *report.Report, _ Options) error { return sarif.Write(w, r) },
	"prometheus": func(w io.Writer, r *report.Report, _ Options) error { return prometheus.Write(w, r) },
}

// graphs draw the destroy graph and nothing else of a report.
var graphs = map[string]Format{
	"dot":     func(w io.Writer, r *report.Report, _ Options) error { return graph.DOT(w, r.Order, r.Stacks) },
	"mermaid": func(w io.Writer, r *report.Report, _ Options) error { return graph.Mermaid(w, r.Order, r.Stacks, 0) },
}

// Find returns the format of a name, or nil.
func Find(name string) Format {
	if format, ok := graphs[name]; ok {
		return format
	}
	return formats[name]
}

// GraphNames lists the formats that draw a graph.
func GraphNames() []string { return slices.Sorted(maps.Keys(graphs)) }

// Names lists the formats that show a whole report.
func Names() []string { return slices.Sorted(maps.Keys(formats)) }
