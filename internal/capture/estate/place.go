package estate

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/config"
)

const (
	defaultWorkspace = "default"
	// slot stands for the name of a workspace.
	slot = "\x00"
)

// place is where a backend keeps its states. Any text in it may hold [config.UnknownText].
type place struct {
	backend string
	// name is that of the default workspace's state, and pattern that of another's, with a slot.
	name, pattern string
	// scope is what the name is unique in, such as a bucket.
	scope []string
}

// placeOf takes the folder from which a local backend's paths start.
func placeOf(store config.Store, dir string) place {
	or := func(name, fallback string) string {
		if store.Partial {
			fallback = config.UnknownText
		}
		return cmp.Or(store.Settings[name], fallback)
	}
	// A setting that is needed and absent is given on a command line, or in the environment.
	need := func(name string) string { return or(name, config.UnknownText) }
	p := place{backend: store.Type}
	switch store.Type {
	case "local":
		from := func(name string) string {
			if !filepath.IsAbs(name) {
				name = filepath.Join(dir, name)
			}
			return RealPath(name)
		}
		p.name, p.pattern = from(or("path", "terraform.tfstate")), filepath.Join(from(or("workspace_dir", "terraform.tfstate.d")), slot, "terraform.tfstate")
	case "s3":
		p.name, p.pattern, p.scope = need("key"), path.Join(or("workspace_key_prefix", "env:"), slot, need("key")), []string{need("bucket")}
	case "gcs":
		p.pattern, p.scope = path.Join(or("prefix", ""), slot+".tfstate"), []string{need("bucket")}
	case "azurerm":
		p.name, p.pattern, p.scope = need("key"), need("key")+"env:"+slot, []string{need("storage_account_name"), need("container_name")}
	case "remote", "cloud":
		p.backend, p.name, p.scope = "remote", need("name"), []string{need("organization")}
		if store.Settings["prefix"] != "" {
			p.pattern = store.Settings["prefix"] + slot
		}
	case "consul":
		p.name, p.pattern, p.scope = need("path"), need("path")+"-env:"+slot, []string{need("address")}
	case "http":
		p.name = need("address")
	case "pg":
		p.pattern = or("schema_name", "terraform_remote_state") + "/" + slot
	case "kubernetes":
		p.pattern, p.scope = need("secret_suffix")+"/"+slot, []string{or("namespace", "default")}
	default:
		p.pattern, p.scope = path.Join(or("prefix", ""), slot, need("key")), []string{need("bucket")}
	}
	p.name = cmp.Or(p.name, strings.Replace(p.pattern, slot, defaultWorkspace, 1))
	return p
}

// stateOf returns the name of a workspace's state.
func (p place) stateOf(workspace string) string {
	if workspace == defaultWorkspace || p.pattern == "" {
		return p.name
	}
	return strings.Replace(p.pattern, slot, workspace, 1)
}

func isUnknown(text string) bool { return strings.Contains(text, config.UnknownText) }

// isVague reports whether it cannot be told which states it holds.
func (p place) isVague() bool {
	return p.backend == "" || isUnknown(p.backend) || isUnknown(p.name) && (p.pattern == "" || isUnknown(p.pattern))
}

// holds returns the workspace whose state another place names, and how well the two fit. 0 is not at all.
func (p place) holds(other place, state string) (workspace string, fit int) {
	if p.backend != other.backend || p.isVague() {
		return "", 0
	}
	fit = 1
	for i, own := range p.scope {
		if isUnknown(own) || isUnknown(other.scope[i]) {
			continue
		} else if own != other.scope[i] {
			return "", 0
		}
		fit += 2
	}
	if state == p.name && !isUnknown(state) {
		return defaultWorkspace, fit + 1
	}
	before, after, hasSlot := strings.Cut(p.pattern, slot)
	rest, starts := strings.CutPrefix(state, before)
	workspace, ends := strings.CutSuffix(rest, after)
	if !hasSlot || isUnknown(p.pattern) || !starts || !ends || workspace == "" || strings.ContainsAny(workspace, `/\`) {
		return "", 0
	}
	return workspace, fit
}
