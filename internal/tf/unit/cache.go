package unit

import (
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"path/filepath"
	"strings"
)

// Hash is how Terragrunt names the folders of its cache.
func Hash(text string) string {
	sum := sha1.Sum([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// WorkingCopy returns the folder in which the user's own Terragrunt runs the unit. It need not
// exist. For a remote source it takes the last part of that path, from the source's hash on.
func (u *Unit) WorkingCopy(ofRemote string) string {
	downloads := CacheDir
	if isKnown(u.DownloadDir) {
		downloads = u.DownloadDir
	}
	for _, entry := range u.reader.env {
		if dir, ok := strings.CutPrefix(entry, "TG_DOWNLOAD_DIR="); ok && dir != "" {
			downloads = dir
		}
	}
	rest := ofRemote
	if u.Module != "" {
		root, subdir, _ := strings.Cut(cmp.Or(u.Source, "."), "//")
		rest = filepath.Join(Hash("file://"+filepath.ToSlash(under(u.Dir, root))), subdir)
	}
	return filepath.Join(under(u.Dir, downloads), Hash(filepath.ToSlash(u.Dir)), rest)
}
