package render

import (
	"path/filepath"
	"strings"
)

// Aliases are other names of formats.
var Aliases = map[string]string{"md": "markdown", "text": "table"}

// extensions imply a format. The longer of two that fit comes first.
var extensions = []struct{ extension, format string }{
	{".sarif.json", "sarif"}, {".sarif", "sarif"}, {".json", "json"}, {".html", "html"}, {".htm", "html"},
	{".md", "markdown"}, {".markdown", "markdown"}, {".xml", "junit"}, {".prom", "prometheus"},
	{".dot", "dot"}, {".gv", "dot"}, {".mmd", "mermaid"},
}

// OfFile returns the name of the format that a file's name implies, or "".
func OfFile(name string) string {
	name = strings.ToLower(filepath.Base(name))
	for _, known := range extensions {
		if strings.HasSuffix(name, known.extension) {
			return known.format
		}
	}
	return ""
}
