// Package storetest has mocks of the services that keep states, written from their API
// documentation. They all serve one [Objects], so that one history can be read through each.
package storetest

import (
	"cmp"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Start is the time of the first write. Each later one is a Tick after the one before.
var Start = time.Date(2026, 3, 10, 9, 0, 0, 0, time.UTC)

// LockInfo is what Terraform records of a lock.
func LockInfo(who, operation string) string {
	return fmt.Sprintf(`{"ID":"lock-1","Operation":"OperationType%s","Who":%q,"Created":"2026-03-10T08:00:00Z"}`, operation, who)
}

// Version is one write.
type Version struct {
	Key, Content      string
	Deleted, Archived bool
	// CustomerKey, in base64, has to be sent to read it.
	CustomerKey string
	// Writer is named by the services that do so themselves, and by the lock in Azure's metadata.
	Writer string

	number int
	time   time.Time
}

// Fault is a way to refuse a request.
type Fault string

// The faults. Broken ends a download early.
const (
	Denied    Fault = "denied"
	Expired   Fault = "expired"
	Throttled Fault = "throttled"
	Broken    Fault = "broken"
)

// Objects is a bucket with versions. Set its fields while no request is under way.
type Objects struct {
	Unversioned bool
	PageSize    int
	Tick        time.Duration
	// Refuse, if set, is asked about each request for a state or a listing.
	Refuse func(*http.Request) Fault
	// LockedBy holds the lock in the services that keep it apart from the objects.
	LockedBy string

	mutex    sync.Mutex
	versions []Version
	clock    time.Time
	requests []*http.Request
}

// New returns an empty bucket, whose listings have short pages.
func New() *Objects { return &Objects{PageSize: 3, Tick: time.Minute, clock: Start.Add(-time.Minute)} }

// Put adds writes.
func (o *Objects) Put(versions ...Version) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.put(versions...)
}

func (o *Objects) put(versions ...Version) {
	for _, v := range versions {
		v.number, o.clock = 1, o.clock.Add(o.Tick)
		if n := len(o.versions); n > 0 {
			v.number = o.versions[n-1].number + 1
		}
		v.time = o.clock
		if o.Unversioned {
			o.versions = slices.DeleteFunc(o.versions, func(old Version) bool { return old.Key == v.Key })
		}
		if !o.Unversioned || !v.Deleted {
			o.versions = append(o.versions, v)
		}
	}
}

// Contents returns those of a key's versions, oldest first.
func (o *Objects) Contents(key string) (contents []string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, v := range o.of(key) {
		contents = append(contents, v.Content)
	}
	return contents
}

// Requests returns those since it was last called.
func (o *Objects) Requests() []*http.Request {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	seen := o.requests
	o.requests = nil
	return seen
}

// handler serves one request at a time, and tells it of any fault.
func (o *Objects) handler(serve func(http.ResponseWriter, *http.Request, Fault)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		o.requests = append(o.requests, r)
		var fault Fault
		if o.Refuse != nil {
			fault = o.Refuse(r)
		}
		serve(w, r, fault)
	})
}

// under returns the versions whose keys have a prefix, by key and then oldest first.
func (o *Objects) under(prefix string) []Version {
	found := slices.DeleteFunc(slices.Clone(o.versions), func(v Version) bool { return !strings.HasPrefix(v.Key, prefix) })
	slices.SortStableFunc(found, func(a, b Version) int { return cmp.Compare(a.Key, b.Key) })
	return found
}

func (o *Objects) of(key string) []Version {
	return slices.DeleteFunc(slices.Clone(o.versions), func(v Version) bool { return v.Key != key })
}

// next returns the write that followed one under its key.
func (o *Objects) next(v Version) (Version, bool) {
	at := slices.IndexFunc(o.versions, func(later Version) bool { return later.Key == v.Key && later.number > v.number })
	if at < 0 {
		return Version{}, false
	}
	return o.versions[at], true
}

func (o *Objects) isLatest(v Version) bool {
	_, followed := o.next(v)
	return !followed
}

// find returns the version with an id, or for "" the current one.
func (o *Objects) find(key, id string, idOf func(Version) string) (Version, bool) {
	for _, v := range slices.Backward(o.of(key)) {
		if id == "" || idOf(v) == id {
			return v, !v.Deleted
		}
	}
	return Version{}, false
}

// page returns the part of a list that starts at an offset, and the offset of the next part or "".
func (o *Objects) page(all []Version, offset string) (part []Version, next string) {
	from, _ := strconv.Atoi(offset) // none is the start
	to := min(from+o.PageSize, len(all))
	if to < len(all) {
		next = strconv.Itoa(to)
	}
	return all[min(from, to):to], next
}

func (v Version) md5() []byte {
	sum := md5.Sum([]byte(v.Content))
	return sum[:]
}

// sendObject answers as a bucket does, with the time of the write.
func sendObject(w http.ResponseWriter, v Version, fault Fault) {
	w.Header().Set("Last-Modified", v.time.UTC().Format(http.TimeFormat))
	send(w, v.Content, fault)
}

func send(w http.ResponseWriter, content string, fault Fault) {
	w.Header().Set("Content-Length", strconv.Itoa(len(content)))
	if fault == Broken {
		content = content[:len(content)/2]
	}
	fmt.Fprint(w, content)
}

// object is a JSON object.
type object = map[string]any

func sendJSON(w http.ResponseWriter, status int, document any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(document) // a client that has gone needs no reply
}

// JSON answers every request with one document.
func JSON(document string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { sendJSON(w, http.StatusOK, json.RawMessage(document)) }
}

// echo is in every refusal, as real services quote what they were sent.
const echo = "CANARY-echo"

func refuseXML(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("X-Ms-Error-Code", code)
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s %s</Message></Error>", code, message, echo)
}
