package terraform_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// packedMirror returns a CLI configuration that serves the fixture provider as
// a zip, which init unpacks as it does a download, and the zip's path.
func packedMirror(t *testing.T, bin tftest.Binary) (config, archive string) {
	stack := tftest.NewStack(t, bin, files{"main.tf": object})
	stack.Run("init")
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	unpacked := os.DirFS(stack.CopyProvider())
	entries, err := fs.ReadDir(unpacked, ".")
	must(t, err)
	for _, entry := range entries {
		header := &zip.FileHeader{Name: entry.Name(), Method: zip.Store}
		header.SetMode(0o755)
		to, err := w.CreateHeader(header)
		must(t, err)
		from, err := unpacked.Open(entry.Name())
		must(t, err)
		_, err = io.Copy(to, from)
		must(t, err)
		must(t, from.Close())
	}
	must(t, w.Close())

	dir := t.TempDir()
	name := fmt.Sprintf("terraform-provider-fixture_1.0.0_%s_%s.zip", runtime.GOOS, runtime.GOARCH)
	archive = write(t, filepath.Join(dir, tftest.ProviderAddress, name), buf.String())
	return mirrorConfig(t, dir), archive
}

// mirrorConfig returns the setting that makes dir the only source of providers.
func mirrorConfig(t *testing.T, dir string) string {
	text := fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", dir)
	return "TF_CLI_CONFIG_FILE=" + write(t, filepath.Join(t.TempDir(), "cli.tfrc"), text)
}

func TestProvidersAreDownloadedOnce(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		config, archive := packedMirror(t, bin)
		// A lock file from another platform has only the zip's hash for this one.
		foreign := lockEntry("1.0.0", fmt.Sprintf("zh:%x", sha256.Sum256([]byte(read(t, archive)))))
		cache := t.TempDir()
		initAll := func(codes ...files) {
			var group errgroup.Group
			for _, code := range codes {
				opts := options(tftest.NewStack(t, bin, code), bin, config)
				opts.CacheDir = cache
				s, err := terraform.New(opts)
				must(t, err)
				group.Go(func() error {
					defer s.Close()
					_, err := s.Plan(t.Context(), terraform.Normal)
					return err
				})
			}
			must(t, group.Wait())
		}
		bare, locked := files{"main.tf": object}, files{"main.tf": object, lockFile: foreign}
		initAll(bare, bare, locked)

		before := tftest.HashTree(t, cache)
		write(t, archive, "a second download would fail")
		initAll(bare, locked)
		if after := tftest.HashTree(t, cache); fmt.Sprint(after) != fmt.Sprint(before) {
			t.Errorf("the cache changed from %v to %v", before, after)
		}
	})
}

func TestUsersOwnPluginCacheIsReadAndNotWritten(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		config, archive := packedMirror(t, bin)
		own := t.TempDir()
		stack := tftest.NewStack(t, bin, files{"main.tf": object})
		stack.Env = append(stack.Env, config, "TF_PLUGIN_CACHE_DIR="+own)
		opts := options(stack, bin)
		opts.CacheDir = filepath.Join(write(t, filepath.Join(t.TempDir(), "file"), ""), "unwritable")
		withSession(t, opts, func(s *terraform.Session) { must(t, s.Init(t.Context())) })
		if written, _ := os.ReadDir(own); len(written) > 0 {
			t.Errorf("the user's cache now holds %v", written)
		}

		stack.Run("init")
		stack.Remove(".terraform")
		write(t, archive, "a second download would fail")
		withSession(t, opts, func(s *terraform.Session) { must(t, s.Init(t.Context())) })
	})
}

func TestSchemaCache(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		stack := tftest.NewStack(t, bin, files{"main.tf": object})
		stack.Run("init")
		cache := t.TempDir()
		ranBinary := func(env ...string) (ran bool) {
			opts := options(stack, bin, env...)
			opts.CacheDir = cache
			withSession(t, opts, func(s *terraform.Session) {
				path, err := s.Schema(t.Context())
				must(t, err)
				wantText(t, read(t, path), `"format_version"`, "fixture_object")
				if _, ran = s.Binary(); !ran {
					wantText(t, read(t, path), "terraform_data")
				}
			})
			return ran
		}
		if !ranBinary() || ranBinary() {
			t.Error("want a miss, then a hit")
		}

		entries, err := filepath.Glob(filepath.Join(cache, "schemas", "*"))
		must(t, err)
		for _, entry := range entries {
			if strings.Contains(read(t, entry), "fixture_object") {
				write(t, entry, `{"format_version": "1.0", "provider_sch`)
			}
		}
		if !ranBinary() {
			t.Error("a damaged entry was used")
		}

		overrides := fmt.Sprintf("provider_installation {\n  dev_overrides { %q = %q }\n}\n", tftest.ProviderAddress, stack.CopyProvider())
		if !ranBinary("TF_CLI_CONFIG_FILE=" + write(t, filepath.Join(t.TempDir(), "cli.tfrc"), overrides)) {
			t.Error("the cache was used for an overridden provider")
		}

		stack.Remove(lockFile)
		if !ranBinary() {
			t.Error("the cache was used for an unlocked provider")
		}
	})
}
