package actiontest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// WrapperNoise is what the wrapper of a setup action prints here, to show that it was run.
const WrapperNoise = "the wrapper ran"

// standIn does what another's action is documented to do, and returns its outputs.
func (j *job) standIn(action string, with map[string]string) map[string]string {
	switch action {
	case "actions/checkout":
		j.checkOut(with)
	case "actions/cache/restore":
		return j.restore(with)
	case "actions/cache/save":
		j.save(with)
	case "actions/upload-artifact":
		j.must(os.MkdirAll(filepath.Join(j.artifacts, with["name"]), 0o755))
		j.call(j.Workspace, "cp", with["path"], filepath.Join(j.artifacts, with["name"]))
	case "actions/download-artifact":
		j.copyInto(with["path"], j.artifacts)
	case "actions/setup-go":
		j.setUp("go", false)
	case "hashicorp/setup-terraform":
		j.setUp("terraform", with["terraform_wrapper"] != "false")
	case "opentofu/setup-opentofu":
		j.setUp("tofu", with["tofu_wrapper"] != "false")
	default:
		j.t.Fatalf("%s has no stand-in", action)
	}
	return nil
}

// checkOut makes a shallow clone of a private repository.
func (j *job) checkOut(with map[string]string) {
	fetch := []string{"fetch", "origin", "HEAD"}
	if depth := cmp.Or(with["fetch-depth"], "1"); depth != "0" {
		fetch = append(fetch, "--depth", depth)
	}
	for _, args := range [][]string{{"init"}, {"remote", "add", "origin", "file://" + j.Origin}, fetch, {"checkout", "FETCH_HEAD"}} {
		j.call(j.Workspace, "git", args...)
	}
	if with["persist-credentials"] == "false" {
		j.call(j.Workspace, "git", "remote", "set-url", "origin", "file://"+j.temp+"/no-access")
	}
}

func (j *job) setUp(name string, wrapped bool) {
	folder := j.t.TempDir()
	program := filepath.Join(folder, name)
	if wrapped {
		// The shell writes it, as a fork while this process had the file open would make it busy to run.
		j.call(folder, "sh", "-c", `echo "$1" >"$0" && chmod +x "$0"`, name, fmt.Sprintf("#!/bin/sh\necho %s >&2\nexit 1", WrapperNoise))
		program += "-bin"
	}
	j.must(os.Symlink(j.Programs[name], program))
	j.addToPath(folder)
}

// cache is found only under the path that it was saved from, and is never overwritten.
type cache struct{ key, path, content string }

func (j *job) restore(with map[string]string) map[string]string {
	outputs := map[string]string{"cache-primary-key": with["key"]}
	for _, c := range slices.Backward(j.caches) {
		if c.path == with["path"] && strings.HasPrefix(c.key, cmp.Or(with["restore-keys"], with["key"])) {
			j.copyInto(c.path, c.content)
			outputs["cache-hit"] = fmt.Sprint(c.key == with["key"])
			break
		}
	}
	return outputs
}

func (j *job) save(with map[string]string) {
	saved := cache{with["key"], with["path"], j.t.TempDir()}
	if saved.key == "" || strings.Contains(saved.key, ",") || slices.ContainsFunc(j.caches, func(c cache) bool { return c.key == saved.key }) {
		j.t.Fatalf("no cache can be saved under the key %q", saved.key)
	}
	j.copyInto(saved.content, saved.path)
	j.caches = append(j.caches, saved)
}
