package auditlog

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/tfstrata/tfstrata/internal/dev/storetest"
	"github.com/tfstrata/tfstrata/internal/evidence"
)

// recorder wants every call that has "web" in a text, and has enough once it has as many as it needs.
type recorder struct {
	needs int
	mutex sync.Mutex
	calls []string
}

func (r *recorder) Wants(_ evidence.Cloud, text []byte) bool {
	return bytes.Contains(bytes.ToLower(text), []byte("web"))
}

func (r *recorder) Add(c *evidence.Call) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.calls = append(r.calls, strings.Join([]string{c.Time.Format(time.TimeOnly), c.Actor, c.Action, c.Source, c.Via}, " "))
}

func (r *recorder) Saw(evidence.Scope) {}

func (r *recorder) Lookups() []evidence.Lookup { return []evidence.Lookup{{}} }

func (r *recorder) Unexplained(string, time.Time) []string {
	if len(r.calls) >= r.needs {
		return nil
	}
	return []string{"web"}
}

const (
	trailRecord = `{"eventTime":"2026-03-10T09:00:00Z","eventSource":"iam.amazonaws.com","eventName":"UpdateRole","userIdentity":{"arn":"ann"},"sourceIPAddress":"192.0.2.1",` +
		`"userAgent":"AWS Internal","sessionCredentialFromConsole":"true","requestParameters":{"roleName":"web","description":"CANARY-text"}}`
	trailCall = "09:00:00 ann UpdateRole 192.0.2.1 console"
	envelope  = `{"version":"0","detail-type":"AWS API Call via CloudTrail","resources":[],"detail":` + trailRecord + "}"
	gcpEntry  = `{"timestamp":"2026-03-10T10:00:00.5+01:00","protoPayload":{"methodName":"v1.compute.firewalls.patch","resourceName":"projects/p/global/firewalls/web",` +
		`"authenticationInfo":{"principalEmail":"ann"},"requestMetadata":{"callerIp":"192.0.2.1","callerSuppliedUserAgent":"Terraform/1.13.0 terraform-provider-google/7.0.0"}}}`
	gcpCall     = "09:00:00 ann v1.compute.firewalls.patch 192.0.2.1 terraform"
	azureRecord = `{"caller":"ann","correlationId":"c","eventTimestamp":"2026-03-10T09:00:00.8336028Z","resourceId":"/subscriptions/s/resourceGroups/web","status":{"value":"Succeeded"},` +
		`"operationName":{"value":"Microsoft.Resources/write"},"httpRequest":{"clientIpAddress":"192.0.2.1"},"claims":{"appid":"c44b4083-3bb0-49c1-b47d-974e53cbdf3c"}}`
	azureExport = `{"time":"2026-03-10T09:00:00.8Z","correlationId":"c","resourceId":"/SUBSCRIPTIONS/S/RESOURCEGROUPS/WEB","operationName":"Microsoft.Resources/write","category":"Write",` +
		`"resultType":"Success","callerIpAddress":"192.0.2.1","identity":{"claims":{"http://schemas.xmlsoap.org/ws/2005/05/identity/claims/upn":"ann","appid":"c44b4083-3bb0-49c1-b47d-974e53cbdf3c"}}}`
	azureCall = "09:00:00 ann Microsoft.Resources/write 192.0.2.1 console"
	trailFile = `{"Records":[` + trailRecord + "]}"
)

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "CANARY") {
		t.Errorf("the error is %v; want %q and no secret", err, text)
	}
}

func gzipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	wantEqual(t, "the error of gzip", cmp.Or(err, w.Close()), nil)
	return packed.String()
}

func readText(ctx context.Context, text string) (evidence.AuditLog, []string) {
	r := &recorder{}
	logs := Read(ctx, Request{Sources: []string{Stdin}, Stdin: strings.NewReader(text), Progress: func(string) {}}, r)
	return logs[0], r.calls
}

func TestEveryShape(t *testing.T) {
	t.Parallel()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(trailFile)
	wantEqual(t, "the error of UTF-16", err, nil)
	lookup := `{"Events":[{"EventName":"UpdateRole","EventSource":"iam.amazonaws.com","CloudTrailEvent":` + strconv.Quote(trailRecord) + `}]`
	for name, c := range map[string]struct {
		text  string
		calls []string
		more  bool
	}{
		"a trail's file":              {text: gzipped(t, trailFile), calls: []string{trailCall}},
		"two of them joined":          {text: gzipped(t, trailFile) + gzipped(t, trailFile), calls: []string{trailCall, trailCall}},
		"from PowerShell":             {text: utf16, calls: []string{trailCall}},
		"lookup-events":               {text: lookup + "}", calls: []string{trailCall}},
		"lookup-events, cut":          {text: lookup + `,"NextToken":"CANARY-token"}`, calls: []string{trailCall}, more: true},
		"an envelope":                 {text: envelope, calls: []string{trailCall}},
		"envelopes among other lines": {text: envelope + "\r\n" + `{"detail-type":"Scheduled Event","detail":{}}` + "\n\n" + envelope + "\n", calls: []string{trailCall, trailCall}},
		"gcloud":                      {text: "[\n" + gcpEntry + "\n]\n", calls: []string{gcpCall}},
		"a sink":                      {text: gcpEntry + "\n" + gcpEntry, calls: []string{gcpCall, gcpCall}},
		"az":                          {text: "[" + azureRecord + "]", calls: []string{azureCall}},
		"Azure's API":                 {text: `{"value":[` + azureRecord + `],"nextLink":"https://example.com"}`, calls: []string{azureCall}, more: true},
		"Azure's export":              {text: `{"records":[` + azureExport + "]}", calls: []string{azureCall}},
		"both of Azure's, as lines":   {text: azureExport + "\n" + azureRecord, calls: []string{azureCall}},
		"no records":                  {text: `{"Events": []}`},
	} {
		log, calls := readText(t.Context(), c.text)
		wantEqual(t, name, fmt.Sprint(calls, log.More, log.Err), fmt.Sprint(c.calls, c.more, nil))
	}
}

func TestWhatIsNoWholeLogIsAnError(t *testing.T) {
	t.Parallel()
	packed := gzipped(t, trailFile)
	for text, want := range map[string]string{
		"":                           "it is empty",
		"EVENTS\tCANARY-text":        "it is not JSON",
		"\x00\x01":                   "it is not JSON",
		`{"version":4,"serial":1}`:   "it is no audit log",
		`[{"textPayload":"CANARY"}]`: "it is no audit log",
		trailFile[:len(trailFile)-9]: "the file is truncated",
		trailFile[:len(trailFile)-1]: "the file is truncated",
		packed[:len(packed)-4]:       "the gzip data is damaged or cut short",
		envelope + "\nCANARY-text":   "line 2: trailing data",
		strings.Replace(trailFile, "2026-03-10T", "CANARY", 1): "its time in RFC 3339",
		`{"Events":[{"CloudTrailEvent":"{\"CANARY-text\":"}]}`: "a whole record",
	} {
		log, _ := readText(t.Context(), text)
		wantError(t, log.Err, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	log, _ := readText(ctx, trailFile)
	wantError(t, log.Err, "interrupted")
}

func TestAFolderMayHoldStraysButNoDamagedLog(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	read := func(files map[string]string) evidence.AuditLog {
		for name, text := range files {
			path := filepath.Join(root, name)
			wantEqual(t, "the error of writing", cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)), nil)
		}
		return Read(t.Context(), Request{Sources: []string{root}, Progress: func(string) {}}, &recorder{})[0]
	}
	wantError(t, read(map[string]string{
		"CloudTrail-Digest/a.json.gz": gzipped(t, `{"digestStartTime":"2026-03-10T08:00:00Z","logFiles":[]}`), "README.md": "[Logs](x) of March", "marker": "",
		"CloudTrail-Insight/a.json.gz": gzipped(t, `{"Records":[{"eventTime":"2026-03-10T08:00:00Z","insightDetails":{}}]}`), "._a.json.gz": "\x00\x05",
	}).Err, "holds no audit log")
	log := read(map[string]string{"CloudTrail/a.json.gz": gzipped(t, trailFile), "firehose-1": strings.Replace(envelope, "T09", "T11", 1)})
	wantEqual(t, "the folder", fmt.Sprint(log.Err, log.Records, log.OtherFiles, log.From.Hour(), log.To.Hour()), "<nil> 2 5 9 11")
	wantError(t, read(map[string]string{"CloudTrail/c.json.gz": ""}).Err, "CloudTrail/c.json.gz: it is empty")
	wantError(t, read(map[string]string{"CloudTrail/b.json.gz": gzipped(t, trailFile)[:40]}).Err, "2 files cannot be read, of which the first is CloudTrail/b.json.gz: the gzip data")
}

func TestOperationsWaitInBoundedMemory(t *testing.T) {
	t.Parallel()
	delivered, total := 0, 3*operationsSize/operationSize
	o := newOperations(func(*evidence.Call) { delivered++ })
	for i := range total {
		o.add(&evidence.Call{ID: strconv.Itoa(i)}, started)
		o.add(&evidence.Call{ID: strconv.Itoa(i)}, succeeded)
	}
	wantEqual(t, "operations that wait", len(o.byID), total/3)
	o.flush()
	wantEqual(t, "operations delivered", delivered, total)
}

// ask asks a trail of one write a minute, at a quick pace and for at most three pages. The writes at some ages are wanted.
func ask(t *testing.T, trail *storetest.Trail, writes, needs int, wanted ...int) (log evidence.AuditLog, calls int, lookups []string) {
	trail.Window, trail.AccessKey = 20*time.Millisecond, "test"
	now := time.Now().UTC().Truncate(time.Second)
	for age := range writes {
		event := storetest.TrailEvent{Region: "eu-west-1", Time: now.Add(-time.Duration(age) * time.Minute), Resources: []string{"web"}}
		event.Record = strings.Replace(trailRecord, "2026-03-10T09:00:00Z", event.Time.Format(time.RFC3339), 1)
		if !slices.Contains(wanted, age) {
			event.Record, event.Resources = strings.Replace(event.Record, "web", "db", 1), nil
		}
		trail.Events = append(trail.Events, event)
	}
	server := httptest.NewServer(trail)
	defer server.Close()
	env := []string{"HOME=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=CANARY-key", "AWS_REGION=eu-west-1", "AWS_ENDPOINT_URL=" + server.URL}
	search := &recorder{needs: needs}
	logs := (&reader{search: search}).askService(t.Context(), Request{Env: env, Progress: func(string) {}}, limits{window: trail.Window, pages: 3})
	lookups, excess := trail.Lookups()
	wantEqual(t, "requests over the limit", excess, 0)
	return logs[0], len(search.calls), lookups
}

func TestTheServiceSaysHowFarBackItWent(t *testing.T) {
	t.Parallel()
	const sweep = "eu-west-1 ReadOnly=false"
	minutes := func(log evidence.AuditLog) int { return int(log.To.Sub(log.From).Minutes()) }

	log, calls, lookups := ask(t, &storetest.Trail{Busy: 2}, 120, 9, 110)
	wantEqual(t, "a whole history, after throttling", fmt.Sprint(log.Err, calls, log.More, minutes(log), lookups), fmt.Sprint(nil, 1, false, 90*24*60, []string{sweep, sweep, sweep}))

	log, calls, lookups = ask(t, &storetest.Trail{}, 400, 1, 60)
	wantEqual(t, "a search that has enough", fmt.Sprint(log.Err, calls, log.More, minutes(log), lookups), fmt.Sprint(nil, 1, true, 99, []string{sweep, sweep}))

	log, calls, lookups = ask(t, &storetest.Trail{}, 400, 1, 390)
	wantEqual(t, "a busy account", fmt.Sprint(log.Err, calls, log.More, minutes(log), lookups), fmt.Sprint(nil, 1, true, 149, []string{sweep, sweep, sweep, "eu-west-1 ResourceName=web"}))

	log, _, _ = ask(t, &storetest.Trail{Busy: 99}, 1, 1)
	wantError(t, log.Err, "the service throttled a request 5 times")
	wantEqual(t, "the period of a search that failed", log.From, time.Time{})
}

func TestAHugeObjectIsNoRecord(t *testing.T) {
	t.Parallel()
	member := `"padding":"` + strings.Repeat("a", largestRecord/4) + `",`
	log, calls := readText(t.Context(), strings.TrimSuffix(trailRecord, "}")+","+strings.Repeat(member, 5)+`"errorCode":"Denied"}`)
	wantError(t, log.Err, "no audit log")
	wantEqual(t, "the calls", calls, nil)
}
