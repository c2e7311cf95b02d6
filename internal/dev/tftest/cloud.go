package tftest

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
)

// Object returns the fixture_object with this name argument as it really is.
// Keys are attribute names; numbers are float64.
func (s *Stack) Object(name string) map[string]any {
	s.t.Helper()
	src, err := os.ReadFile(s.objectPath(name))
	must(s.t, err)
	var object map[string]any
	must(s.t, json.Unmarshal(src, &object))
	return object
}

// Edit changes an object behind Terraform's back.
func (s *Stack) Edit(name string, change func(object map[string]any)) {
	s.t.Helper()
	object := s.Object(name)
	change(object)
	src, err := json.Marshal(object)
	must(s.t, err)
	writeFile(s.t, s.objectPath(name), string(src))
}

// Delete deletes an object behind Terraform's back.
func (s *Stack) Delete(name string) {
	s.t.Helper()
	must(s.t, os.Remove(s.objectPath(name)))
}

func (s *Stack) objectPath(name string) string {
	return filepath.Join(s.Cloud, "obj-"+url.PathEscape(name)+".json")
}
