package storetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"
)

// TrailEvent is one event in a [Trail].
type TrailEvent struct {
	Region string
	Time   time.Time
	// Resources are the names by which a lookup finds it.
	Resources []string
	ReadOnly  bool
	Record    string
}

// Trail is the LookupEvents of CloudTrail. Set its fields while no request is under way.
type Trail struct {
	Events []TrailEvent
	// Window is the time in which it takes two requests, whatever their regions. It throttles any more.
	Window time.Duration
	// AccessKey is the only one that may look up events.
	AccessKey string
	// Busy is how many requests it throttles at first, as if another program had used the limit up.
	Busy int

	mutex    sync.Mutex
	arrivals []time.Time
	lookups  []string
	excess   int
}

// Lookups returns "REGION KEY=VALUE" for each request that was answered, and how many broke the limit.
func (t *Trail) Lookups() (answered []string, excess int) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Clone(t.lookups), t.excess
}

var signedFor = regexp.MustCompile(`Credential=([^/]+)/\d+/([^/]+)/cloudtrail/`)

type lookupRequest struct {
	LookupAttributes []struct{ AttributeKey, AttributeValue string }
	EndTime          float64
	MaxResults       int
	NextToken        string
}

func (t *Trail) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	w.Header().Set("Content-Type", "application/x-amz-json-1.1")
	refuse := func(code string) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"__type":%q,"message":"CANARY-refusal"}`, code)
	}
	var in lookupRequest
	err := json.NewDecoder(r.Body).Decode(&in)
	signed := signedFor.FindStringSubmatch(r.Header.Get("Authorization"))
	t.arrivals = append(t.arrivals, time.Now())
	n := len(t.arrivals)
	switch {
	case n > 2 && t.arrivals[n-1].Sub(t.arrivals[n-3]) < t.Window:
		t.excess++
		refuse("ThrottlingException")
	case n <= t.Busy:
		refuse("ThrottlingException")
	case signed == nil || signed[1] != t.AccessKey:
		refuse("AccessDeniedException")
	case !isLookup.MatchString(r.Header.Get("X-Amz-Target")):
		refuse("UnknownOperationException")
	case err != nil || len(in.LookupAttributes) != 1 || in.MaxResults < 1 || in.MaxResults > 50:
		refuse("InvalidLookupAttributesException")
	default:
		_ = json.NewEncoder(w).Encode(t.page(signed[2], in)) // the client tells of a broken answer
	}
}

var isLookup = regexp.MustCompile(`CloudTrail_20131101\.LookupEvents$`)

type lookupPage struct {
	Events    []struct{ CloudTrailEvent string }
	NextToken string `json:",omitempty"`
}

func (t *Trail) page(region string, in lookupRequest) (page lookupPage) {
	key, wanted := in.LookupAttributes[0].AttributeKey, in.LookupAttributes[0].AttributeValue
	t.lookups = append(t.lookups, region+" "+key+"="+wanted)
	found := slices.DeleteFunc(slices.Clone(t.Events), func(e TrailEvent) bool {
		fits := key == "ReadOnly" && strconv.FormatBool(e.ReadOnly) == wanted || key == "ResourceName" && slices.Contains(e.Resources, wanted)
		return !fits || e.Region != region || in.EndTime > 0 && float64(e.Time.Unix()) > in.EndTime
	})
	slices.SortStableFunc(found, func(a, b TrailEvent) int { return b.Time.Compare(a.Time) })
	start, _ := strconv.Atoi(in.NextToken) // none is the first page
	end := min(start+in.MaxResults, len(found))
	for _, e := range found[start:end] {
		page.Events = append(page.Events, struct{ CloudTrailEvent string }{e.Record})
	}
	if end < len(found) {
		page.NextToken = strconv.Itoa(end)
	}
	return page
}
