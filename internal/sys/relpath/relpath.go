// Package relpath spells paths as reports and patches have them.
package relpath

import "path/filepath"

// From returns the slash path from a folder to a file, or the file's own where none leads there.
func From(dir, file string) string {
	name, err := filepath.Rel(dir, file)
	if err != nil {
		name = file
	}
	return filepath.ToSlash(name)
}

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	name, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(name)
}
