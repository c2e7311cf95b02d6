package auditlog

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/internal/tf/input"
)

var (
	errEmpty   = errors.New("it is empty: check that the command which wrote it succeeded")
	errNotJSON = errors.New("it is not JSON: export the log again, with --output json for aws and az, or --format json for gcloud")
	errNotALog = errors.New("it is no audit log: give CloudTrail records, GCP audit entries or an Azure activity log, with all their fields")
)

// stream reads the records of one file, or of the service's pages.
type stream struct {
	*reader
	log evidence.AuditLog
	// others counts the JSON values that are no audit records.
	others int
	// scope is that of the last record.
	scope evidence.Scope
	// fields is that of the current record, and text that of an object at the top level. Both are reused.
	fields fields
	text   []byte
}

// readStream reads any number of JSON documents, each of which is a record or a list of them.
func (r *reader) readStream(ctx context.Context, source io.Reader) evidence.AuditLog {
	text, err := input.OpenUnlimited(input.Cancellable(ctx, source))
	if errors.Is(err, input.ErrNotText) {
		err = errNotJSON
	}
	if err != nil {
		return evidence.AuditLog{Err: err}
	}
	s, d := &stream{reader: r}, input.NewDecoder(text)
	documents := 0
	for ; d.Peek() == '{' || d.Peek() == '['; documents++ {
		s.readDocument(d)
	}
	d.End()
	_, isDamage := errors.AsType[*input.Damage](d.Err())
	switch {
	case documents == 0 && isDamage:
		s.log.Err = errNotJSON
	case d.Err() != nil:
		s.log.Err = d.Err()
	case documents == 0:
		s.log.Err = errEmpty
	case s.log.Records == 0 && s.others > 0:
		s.log.Err = errNotALog
	}
	return s.log
}

// largestRecord is far above what any cloud logs. A larger object is no record, and is not held.
const largestRecord = 16 << 20

// readDocument streams a list of records, bare or in an object. Any other object is a record itself.
func (s *stream) readDocument(d *input.Decoder) {
	if d.Peek() == '[' {
		s.readList(d)
		return
	}
	isList, hasNextPage := false, false
	s.text = append(s.text[:0], '{')
	for name := range d.Members() {
		switch string(name) {
		case "Records", "records", "Events", "value", "entries":
			if d.Peek() == '[' {
				isList = true
				s.readList(d)
			} else {
				d.Skip()
			}
		case "NextToken", "nextLink", "nextPageToken":
			hasNextPage = !rawjson.StartsEmpty(d.Raw())
		default:
			if len(s.text) > largestRecord {
				d.Skip()
				continue
			}
			if len(s.text) > 1 {
				s.text = append(s.text, ',')
			}
			s.text, _ = jsontext.AppendQuote(s.text, name) // it only replaces invalid UTF-8
			s.text = append(append(s.text, ':'), d.Raw()...)
		}
	}
	switch {
	case isList:
		s.log.More = hasNextPage // of several pages in one file, the last one tells
	case len(s.text) > largestRecord:
		s.others++
	default:
		s.check(d, append(s.text, '}'))
	}
}

func (s *stream) readList(d *input.Decoder) {
	for range d.Elements() {
		s.check(d, d.Raw())
	}
}

// check reads a record, and ends the file at one that is damaged.
func (s *stream) check(d *input.Decoder, record []byte) {
	if d.Err() == nil && !s.readRecord(record) {
		d.Reject("a whole record, with its time in RFC 3339")
	}
}

// readRecord tells the kind of a record by its fields. It reports false for one that is damaged.
func (s *stream) readRecord(record []byte) bool {
	f := s.fields.split(record)
	switch {
	case f.has("eventName") && f.has("eventSource"):
		return s.readCloudTrail(f)
	case f.has("CloudTrailEvent"): // as lookup-events prints it
		inner := f.bytes("CloudTrailEvent")
		return jsontext.Value(inner).IsValid(input.Lenient) && s.readRecord(inner)
	case f.has("detail") && f.has("detail-type"): // an EventBridge envelope
		return s.readRecord(f.raw("detail"))
	case f.has("protoPayload"):
		return s.readGCP(f)
	case f.has("operationName") && (f.has("eventTimestamp") || f.has("resourceId")):
		return s.readAzure(f)
	default:
		s.others++
		return true
	}
}

// count notes a record of any kind, and returns its time. It reports false if that cannot be read.
func (s *stream) count(cloud evidence.Cloud, account, region, timestamp []byte) (at time.Time, ok bool) {
	if at.UnmarshalText(timestamp) != nil {
		return at, false
	}
	at = at.UTC()
	s.log.Records++
	widen(&s.log, at)
	if s.scope.Cloud != cloud || s.scope.Account != string(account) || s.scope.Region != string(region) {
		s.scope = evidence.Scope{Cloud: cloud, Account: string(account), Region: string(region)}
		s.search.Saw(s.scope)
	}
	return at, true
}
