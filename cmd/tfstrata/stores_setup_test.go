package main

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/storetest"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

var (
	azureKey    = base64.StdEncoding.EncodeToString([]byte("CANARY-access-key"))
	customerKey = base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", 32)))
)

// service is one kind of store, with a backend block that keeps the workspace "blue" at key.
type service struct {
	// block has a place for further settings.
	block, workspace, key, url string
	env                        []string
	hosts                      func(*storetest.Objects) map[string]http.Handler
	// lockKey is "" where the lock is no object. permission is what a denial must name.
	lockKey, permission string
	// keySetting gives the customer key. Where it is "", the service is no bucket.
	keySetting string
}

var services = map[string]service{
	"s3": {
		block: `backend "s3" {
  bucket                      = "acme"
  key                         = "app.tfstate"
  region                      = "eu-west-1"
  endpoints                   = { s3 = "https://s3.test", sts = "https://sts.test" }
  use_path_style              = true
  use_lockfile                = true
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_s3_checksum            = true
  %s
}`,
		workspace: "blue", key: "env:/blue/app.tfstate", url: "s3://acme/env:/blue/app.tfstate", lockKey: "env:/blue/app.tfstate.tflock",
		env:        []string{"AWS_ACCESS_KEY_ID=KEY", "AWS_SECRET_ACCESS_KEY=CANARY-key", "AWS_SESSION_TOKEN=CANARY-token"},
		hosts:      func(o *storetest.Objects) map[string]http.Handler { return map[string]http.Handler{"s3.test": o.S3()} },
		permission: "s3:", keySetting: "encrypt = true\nsse_customer_key",
	},
	"gcs": {
		block:     "backend \"gcs\" {\nbucket = \"acme\"\nprefix = \"/app\"\n%s\n}",
		workspace: "blue", key: "app/blue.tfstate", url: "gs://acme/app/blue.tfstate", lockKey: "app/blue.tflock",
		env: []string{"GOOGLE_OAUTH_ACCESS_TOKEN=CANARY-token", "GOOGLE_CLOUD_UNIVERSE_DOMAIN=google.test"},
		hosts: func(o *storetest.Objects) map[string]http.Handler {
			return map[string]http.Handler{"storage.google.test": o.GCS()}
		},
		permission: "storage.objects.", keySetting: "encryption_key",
	},
	"azurerm": {
		block:     "backend \"azurerm\" {\nstorage_account_name = \"acme\"\ncontainer_name = \"states\"\nkey = \"app.tfstate\"\n%s\n}",
		workspace: "blue", key: "app.tfstateenv:blue", url: "az://acme/states/app.tfstateenv:blue",
		env: []string{"ARM_SAS_TOKEN=?sv=2021-08-06&sig=CANARY-signature", "ARM_METADATA_HOSTNAME=" + storetest.AzureManager},
		hosts: func(o *storetest.Objects) map[string]http.Handler {
			return map[string]http.Handler{storetest.AzureBlobs: o.Azure(), storetest.AzureManager: storetest.JSON(storetest.AzureMetadata)}
		},
		permission: "Storage Blob Data Reader", keySetting: "customer_provided_key",
	},
	"hcp": {
		block:     "backend \"remote\" {\nhostname = \"hcp.test\"\norganization = \"acme\"\nworkspaces { prefix = \"app-\" }\n%s\n}",
		workspace: "blue", key: "app-blue", url: "hcp://hcp.test/acme/app-blue", env: []string{"TF_TOKEN_hcp_test=CANARY-token"},
		hosts: func(o *storetest.Objects) map[string]http.Handler {
			return map[string]http.Handler{"hcp.test": o.HCP(), storetest.HCPArchive: o.HCP()}
		},
		permission: "Read state versions",
	},
	"gitlab": {
		block:     "backend \"http\" {\naddress = \"https://gitlab.test" + storetest.GitLabStates + "app\"\n%s\n}",
		workspace: "default", key: "app", url: "gitlab://gitlab.test/42/app", env: []string{"TF_HTTP_USERNAME=me", "TF_HTTP_PASSWORD=CANARY-token"},
		hosts: func(o *storetest.Objects) map[string]http.Handler {
			return map[string]http.Handler{"gitlab.test": o.GitLab()}
		},
		permission: "read_terraform_state",
	},
}

// stored is a fresh clone of a stack whose state is in a mock, with no Terraform to be found.
type stored struct {
	service
	*storetest.Objects
	t   *testing.T
	dir string
	// seen holds the requests of the last run.
	seen []*http.Request
}

// newStored may be given more hosts.
func newStored(t *testing.T, name string, more map[string]http.Handler) *stored {
	s := &stored{service: services[name], Objects: storetest.New(), t: t, dir: t.TempDir()}
	hosts := s.hosts(s.Objects)
	maps.Copy(hosts, more)
	s.env = slices.Concat(storetest.Hosts(t, hosts), []string{"PATH=" + t.TempDir(), "HOME=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true"}, s.env)
	s.configure("")
	return s
}

func eachService(t *testing.T, test func(t *testing.T, s *stored), names ...string) {
	if names == nil {
		names = slices.Collect(maps.Keys(services))
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newStored(t, name, nil))
		})
	}
}

var buckets = []string{"s3", "gcs", "azurerm"}

func (s *stored) backendFile(settings string) string {
	return "terraform {\n" + fmt.Sprintf(s.block, settings) + "\n}\n"
}

func (s *stored) configure(settings string) {
	succeed(s.t, os.WriteFile(filepath.Join(s.dir, "backend.tf"), []byte(s.backendFile(settings)), 0o600))
}

// write adds a version of the state for each content. "deleted" deletes it.
func (s *stored) write(contents ...string) {
	for _, content := range contents {
		s.Put(storetest.Version{Key: s.key, Content: content, Deleted: content == "deleted"})
	}
}

// writeAs adds one as Terraform does, under a lock.
func (s *stored) writeAs(who, content string) {
	written := storetest.Version{Key: s.key, Content: content, Writer: who}
	if s.lockKey == "" {
		s.Put(written)
		return
	}
	s.Put(storetest.Version{Key: s.lockKey, Content: storetest.LockInfo(who, "Apply")}, written, storetest.Version{Key: s.lockKey, Deleted: true})
}

// run checks that a command line only reads, keeps its credentials to their own host, and leaves no file.
func (s *stored) run(args ...string) outcome {
	s.t.Helper()
	scratch, before := s.t.TempDir(), tftest.HashTree(s.t, s.dir)
	s.Requests()
	result := execute(s.t, slices.Concat(s.env, []string{"TMPDIR=" + scratch, "TF_WORKSPACE=" + s.workspace}), "", args...)
	s.seen = s.Requests()
	for _, r := range s.seen {
		if r.Method != http.MethodGet && r.Method != http.MethodHead || r.Host == storetest.HCPArchive && r.Header.Get("Authorization")+r.Referer() != "" {
			s.t.Errorf("%s sent %s %s %v", args[0], r.Method, r.URL, r.Header)
		}
	}
	wantEqual(s.t, "the stack's files", tftest.HashTree(s.t, s.dir), before)
	wantEqual(s.t, "entries in the scratch folder, itself included", len(tftest.HashTree(s.t, scratch)), 1)
	return result
}

func (s *stored) json(command string, args ...string) outcome {
	s.t.Helper()
	result := s.run(slices.Concat([]string{command, s.dir, "--format", "json"}, args)...)
	succeed(s.t, strictSchema(s.t).Validate(decoded(s.t, result.stdout)))
	return result
}

func (s *stored) timeline(args ...string) outcome {
	s.t.Helper()
	return s.json("timeline", append(args, "--backend")...)
}

func steps(s *report.Stack) (all []report.Step) {
	for _, lineage := range s.Timeline.Lineages {
		all = append(all, lineage.Steps...)
	}
	return all
}

// writeLines has the serial or the content of each write, and what it did.
func writeLines(s *report.Stack) (lines []string) {
	for _, step := range steps(s) {
		line := step.Content
		if step.Serial != nil {
			line = fmt.Sprint(*step.Serial, " ", line)
		}
		if good := s.Timeline.LastGood; good != nil && good.Version == step.VersionID {
			line += " good"
		}
		if step.Restores {
			line += " restores"
		}
		lines = append(lines, strings.Join(strings.Fields(line+" "+string(step.Harm)), " "))
	}
	return lines
}

// withSecret is a state of a real writer that holds a secret.
func withSecret(serial int) string {
	object := storedResource("a", fmt.Sprintf(`{"attributes": {"id": "1", "password": "CANARY-%d"}}`, serial))
	return strings.Replace(snapshotText(serial, "l", object), "{", `{"terraform_version": "1.9.8", `, 1)
}
