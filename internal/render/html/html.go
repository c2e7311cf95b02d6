// Package html renders a report as one page that needs no other file.
//
// Users' text reaches the page only through the template function t, which
// makes hidden characters visible, and is then escaped by html/template.
package html

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

var (
	//go:embed templates
	templateFiles embed.FS
	//go:embed assets/report.css
	styleFile string
	//go:embed assets/report.js
	scriptFile string
)

// Write renders a report.
func Write(w io.Writer, r *report.Report) error {
	buffer := bufio.NewWriter(w)
	if err := templates().ExecuteTemplate(buffer, "page", newPage(r)); err != nil {
		return err
	}
	return buffer.Flush()
}

var templates = sync.OnceValue(func() *template.Template {
	// A browser hashes the assets with plain line ends, whatever a checkout gave them.
	style, script := strings.ReplaceAll(styleFile, "\r", ""), strings.ReplaceAll(scriptFile, "\r", "")
	set := template.New("")
	return template.Must(set.Funcs(functions).Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"policy": func() string { return policy(style, script) },
		"include": func(name string, data any) (template.HTML, error) {
			var b strings.Builder
			err := set.ExecuteTemplate(&b, name, data)
			return template.HTML(b.String()), err
		},
	}).ParseFS(templateFiles, "templates/*.html"))
})

// policy lets the page use its own style and script, and make no request.
func policy(style, script string) string {
	hash := func(asset string) string {
		sum := sha256.Sum256([]byte(asset))
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	return fmt.Sprintf("default-src 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'; img-src data:; base-uri 'none'; form-action 'none'",
		hash(style), hash(script))
}

var functions = template.FuncMap{
	"t":            func(v any) string { return text.Visible(fmt.Sprint(v)) },
	"oneLine":      func(message string) string { return text.Visible(text.OneLine(message)) },
	"term":         func(kind string, key any) term { return lookUp(kind, fmt.Sprint(key)) },
	"odd":          func(n int) bool { return n%2 == 1 },
	"split":        strings.Split,
	"count":        report.Count,
	"standing":     text.Standing,
	"findings":     newTable[findingRow],
	"label":        label,
	"widthClass":   widthClass,
	"excerpt":      newExcerpt,
	"stackDiagram": newStackDiagram,
	"diagram":      newDiagram,
}
