//go:build backends && unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/tfstrata/tfstrata/internal/dev/storetest"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// emulated is a real stack whose backend is an emulator, behind a proxy that counts what could write.
type emulated struct {
	*tftest.Stack
	t      *testing.T
	bin    tftest.Binary
	writes atomic.Int64
}

func newEmulated(t *testing.T, bin tftest.Binary) *emulated {
	return &emulated{Stack: tftest.NewStack(t, bin, nil), t: t, bin: bin}
}

// watch passes requests on as they came, their host included.
func (e *emulated) watch(server string) http.Handler {
	address, err := url.Parse(server)
	succeed(e.t, err)
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = address.Scheme, address.Host
		if r.In.Method != http.MethodGet && r.In.Method != http.MethodHead && !strings.HasSuffix(r.In.Header.Get("X-Amz-Target"), ".GetItem") {
			e.writes.Add(1)
		}
	}}
}

func (e *emulated) serve(server string) string {
	proxy := httptest.NewServer(e.watch(server))
	e.t.Cleanup(proxy.Close)
	return proxy.URL
}

// ask runs a command on the stack, which must send no write.
func (e *emulated) ask(command string, args ...string) outcome {
	e.t.Helper()
	e.writes.Store(0)
	run := execute(e.t, e.Env, "", append([]string{command, e.Dir, "--binary", e.bin.Path}, args...)...)
	wantEqual(e.t, "writes by "+command, e.writes.Load(), 0)
	return run
}

func (e *emulated) timeline(args ...string) *report.Stack {
	e.t.Helper()
	return e.ask("timeline", append(args, "--backend", "--format", "json")...).exits(0).stack()
}

func (e *emulated) start(backend string) {
	e.Write("backend.tf", "terraform {\n"+backend+"\n}\n")
	e.Run("init")
	e.Run("workspace", "new", "blue")
}

// restores checks the incident, and that the commands undo it.
func (e *emulated) restores(kind report.Harm, goodSerial uint64) {
	e.t.Helper()
	got := e.timeline().Timeline
	wantEqual(e.t, "the incident and the last good serial", fmt.Sprint(got.Incident.Kind, *got.LastGood.Serial), fmt.Sprint(kind, goodSerial))
	restore(e.t, e.Stack, e.ask("timeline", "--backend").stdout)
	plansNothing(e.Stack, "blue")
	wantEqual(e.t, "the last good version after the restore", e.timeline().Timeline.LastGood, nil)
}

// fillEmpty applies three generations to a backend that has no state. It returns the first state and the last serial.
func (e *emulated) fillEmpty(backend string) (first string, lastSerial uint64) {
	e.Write("backend.tf", "terraform {\n"+backend+"\n}\n")
	e.ask("drift").exits(1).complains("has no state")

	e.start(backend)
	applyGenerations(e.Stack, 1)
	first = e.Run("state", "pull")
	applyGenerations(e.Stack, 2, 3)
	e.showsLock()
	e.ask("audit").exits(0)
	return first, e.serial()
}

func (e *emulated) serial() uint64 {
	return *e.ask("state", "--format", "json").exits(0).stack().State.Serial
}

// showsLock asks while a real apply waits for its approval.
func (e *emulated) showsLock() {
	e.t.Helper()
	apply := exec.Command(e.bin.Path, "apply", "-replace=terraform_data.a[0]")
	apply.Dir, apply.Env = e.Dir, e.Env
	answer, err := apply.StdinPipe()
	succeed(e.t, err)
	output, err := apply.StdoutPipe()
	succeed(e.t, err)
	succeed(e.t, apply.Start())
	for seen := (&bytes.Buffer{}); !strings.Contains(seen.String(), "Enter a value"); {
		_, err := io.CopyN(seen, output, 1)
		succeed(e.t, err)
	}
	e.ask("state", "--fail-on", "warning").exits(2).shows("has held the state lock since 20", "operation apply")
	fmt.Fprintln(answer, "no")
	_, _ = io.Copy(io.Discard, output)
	_ = apply.Wait() // it was refused
	e.ask("state", "--fail-on", "warning").exits(0)
}

func request(t *testing.T, method, address, body string) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	succeed(t, err)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260310/us-east-1/s3/aws4_request")
	answer, err := http.DefaultClient.Do(r)
	succeed(t, err)
	if answer.Body.Close(); answer.StatusCode > http.StatusNoContent {
		t.Fatalf("%s %s: %s", method, address, answer.Status)
	}
}

// onMoto returns a stack in a versioned bucket, the URL of its state in moto, and a way to run the AWS CLI.
func onMoto(t *testing.T, bin tftest.Binary, locking string, env ...string) (e *emulated, object string, aws func(...string)) {
	e = newEmulated(t, bin)
	e.Env = slices.Concat(e.Env, env, storetest.Hosts(t, nil)[:2], []string{"NO_PROXY=127.0.0.1", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=CANARY-key", "AWS_DEFAULT_REGION=us-east-1"})
	moto := tftest.Moto(t, e.Env)
	aws = func(args ...string) {
		runIn(t, e.Dir, e.Env, tftest.Tool(t, "bin/aws"), append(args, "--endpoint-url", moto)...)
	}
	aws("s3", "mb", "s3://acme")
	aws("s3api", "put-bucket-versioning", "--bucket", "acme", "--versioning-configuration", "Status=Enabled")
	aws(strings.Fields("dynamodb create-table --table-name locks --billing-mode PAY_PER_REQUEST --key-schema AttributeName=LockID,KeyType=HASH " +
		"--attribute-definitions AttributeName=LockID,AttributeType=S")...)
	e.start(fmt.Sprintf("backend \"s3\" {\nbucket = \"acme\"\nkey = \"app.tfstate\"\nuse_path_style = true\n%s\nendpoints = { s3 = %q, dynamodb = %[2]q, sts = %q, iam = %[3]q }\n}",
		locking, e.serve(moto), moto))
	return e, moto + "/acme/env:/blue/app.tfstate", aws
}

func TestBackendS3WithOverAThousandVersions(t *testing.T) {
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		e, object, aws := onMoto(t, bin, "use_lockfile = true\nassume_role = { role_arn = \"arn:aws:iam::123456789012:role/reader\" }")
		applyGenerations(e.Stack, 1)
		first := e.Run("state", "pull")
		for serial := range 1100 {
			request(t, http.MethodPut, object, regexp.MustCompile(`"serial": *\d+`).ReplaceAllString(first, fmt.Sprint(`"serial": `, serial+10)))
		}
		applyGenerations(e.Stack, 2)
		old := filepath.Join(t.TempDir(), "old")
		aws("s3", "cp", "s3://acme/env:/blue/app.tfstate", old)
		applyGenerations(e.Stack, 3, 4)
		e.showsLock()
		good := e.serial()
		aws("s3", "cp", old, "s3://acme/env:/blue/app.tfstate")

		whole := e.timeline("--last", "0")
		all := steps(whole)
		if bad := all[len(all)-1]; len(all) < 1105 || bad.Harm != report.Rollback || bad.Repeats == "" || !strings.HasSuffix(whole.Timeline.LastGood.Writer, "(apply)") {
			t.Errorf("%d writes, of which the last is %+v, after %+v", len(all), bad, whole.Timeline.LastGood)
		}
		wantEqual(t, "findings in the whole history", findingLines(whole), []string{"error serial-rollback"})
		e.restores(report.Rollback, good)

		good = e.serial()
		aws("s3", "rm", "s3://acme/env:/blue/app.tfstate")
		e.restores(report.Deleted, good)

		good = e.serial()
		request(t, http.MethodPut, object, first[:100])
		e.restores(report.Damaged, good)
	})
}

func TestBackendS3WithDynamoDB(t *testing.T) {
	e, object, _ := onMoto(t, tftest.Terraform(t), `dynamodb_table = "locks"`)
	applyGenerations(e.Stack, 1)
	old := e.Run("state", "pull")
	applyGenerations(e.Stack, 2)
	e.showsLock()
	good := e.serial()
	request(t, http.MethodPut, object, old)
	if _, err := e.Try("state", "pull"); err == nil {
		t.Error("Terraform reads a state with the wrong digest")
	}
	e.ask("state", "--fail-on", "error").exits(2).shows("digest-mismatch", "aws dynamodb delete-item")
	e.restores(report.Rollback, good)
	e.ask("state", "--fail-on", "error").exits(0)
}

func TestBackendS3WithAnEncryptedState(t *testing.T) {
	e, _, aws := onMoto(t, tftest.Tofu(t), "use_lockfile = true", "TF_ENCRYPTION="+encryption)
	applyGenerations(e.Stack, 1)
	aws("s3", "cp", "s3://acme/env:/blue/app.tfstate", "../old")
	applyGenerations(e.Stack, 2)
	good := e.serial()
	aws("s3", "cp", "../old", "s3://acme/env:/blue/app.tfstate")
	e.restores(report.Rollback, good)
}

func TestBackendGCS(t *testing.T) {
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		e, port := newEmulated(t, bin), tftest.FreePort(t)
		server := "http://127.0.0.1:" + port
		proxy := e.serve(server)
		tftest.Listen(t, exec.Command(tftest.Tool(t, "bin/fake-gcs-server"), "-scheme", "http", "-host", "127.0.0.1", "-port", port, "-backend", "memory",
			"-public-host", strings.TrimPrefix(proxy, "http://"), "-external-url", proxy), port)
		request(t, http.MethodPost, server+"/storage/v1/b", `{"name": "acme", "versioning": {"enabled": true}}`)
		e.Env = slices.Concat(e.Env, storetest.Hosts(t, nil)[:2], []string{"STORAGE_EMULATOR_HOST=" + proxy})
		const backend = "backend \"gcs\" {\nbucket = \"acme\"\nprefix = \"app\"\n}"
		old, good := e.fillEmpty(backend)
		request(t, http.MethodPost, server+"/upload/storage/v1/b/acme/o?uploadType=media&name=app/blue.tfstate", old)
		if writer := e.timeline().Timeline.LastGood.Writer; !strings.HasSuffix(writer, "(apply)") {
			t.Errorf("the last good version is by %q", writer)
		}
		e.restores(report.Rollback, good)

		good = e.serial()
		request(t, http.MethodDelete, server+"/storage/v1/b/acme/o/app%2Fblue.tfstate", "")
		e.restores(report.Deleted, good)

		request(t, http.MethodDelete, server+"/storage/v1/b/acme/o/app%2Fdefault.tfstate", "")
		e.Remove(".terraform")
		wantEqual(t, "workspaces with a state", len(e.ask("drift", "--all-workspaces", "--format", "json").exits(0).report().Stacks), 1)
	})
}

// Azurite keeps no versions, so the history is that of Terraform's snapshots.
func TestBackendAzure(t *testing.T) {
	e, port := newEmulated(t, tftest.Terraform(t)), tftest.FreePort(t)
	azurite := exec.Command(tftest.Tool(t, "azurite/node_modules/.bin/azurite-blob"),
		"--blobHost", "127.0.0.1", "--blobPort", port, "--inMemoryPersistence", "--disableTelemetry", "--silent", "--skipApiVersionCheck")
	azurite.Dir, azurite.Env = t.TempDir(), append(slices.Clip(e.Env), "AZURITE_ACCOUNTS=acme:"+azureKey)
	server := tftest.Listen(t, azurite, port)
	connection := fmt.Sprintf("AccountName=acme;AccountKey=%s;BlobEndpoint=%s/acme", azureKey, server)
	states, err := container.NewClientFromConnectionString(connection, "states", nil)
	succeed(t, err)
	_, err = states.Create(t.Context(), nil)
	succeed(t, err)
	hosts := storetest.Hosts(t, map[string]http.Handler{storetest.AzureBlobs: e.watch(server), storetest.AzureManager: storetest.JSON(storetest.AzureMetadata)})
	e.Env = slices.Concat(e.Env, hosts, []string{"ARM_ACCESS_KEY=" + azureKey, "ARM_METADATA_HOSTNAME=" + storetest.AzureManager})
	backend := fmt.Sprintf(services["azurerm"].block, "snapshot = true")
	old, good := e.fillEmpty(backend)
	e.Write("../old", old)
	e.Run("state", "push", "-force", "../old")
	e.ask("timeline", "--backend").exits(0).shows("blob versioning is off")
	e.restores(report.Rollback, good)
	execute(t, []string{"AZURE_STORAGE_CONNECTION_STRING=" + connection}, "", "query", "length", "az://acme/states/app.tfstateenv:blue").exits(0).shows("3")
}
