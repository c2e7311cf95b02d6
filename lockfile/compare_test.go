package lockfile_test

import (
	"testing"

	"github.com/tfstrata/tfstrata/lockfile"
)

func TestCompare(t *testing.T) {
	locked := func(version string, hashes ...lockfile.Hash) *lockfile.File {
		return &lockfile.File{Providers: []lockfile.Provider{{Address: "example.com/a/b", Version: version, Hashes: hashes}}}
	}
	base := locked("1.9.0", "h1:a", "zh:b")
	for i, c := range []struct {
		older, newer *lockfile.File
		want         lockfile.Action
	}{
		{base, locked("1.9.0", "zh:b", "h1:a", "h1:a"), ""},
		{base, locked("1.9.0", "h1:a", "h1:c", "zh:b"), lockfile.Changed},
		{base, locked("1.9.0", "h1:a"), lockfile.Changed},
		{base, locked("1.9.0", "h1:c", "zh:b"), lockfile.HashesReplaced},
		{base, locked("1.10.0", "h1:c"), lockfile.Upgraded},
		{base, locked("1.9.0-rc1", "h1:c"), lockfile.Downgraded},
		{base, &lockfile.File{}, lockfile.Removed},
		{&lockfile.File{}, base, lockfile.Added},
	} {
		var got lockfile.Action
		for _, change := range lockfile.Compare(c.older, c.newer) {
			got += change.Action
		}
		if got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}
