package auditlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tfstrata/tfstrata/internal/capture/backend/awsauth"
	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/sys/childenv"
	"github.com/tfstrata/tfstrata/internal/tf/input"
)

const (
	// retention is how far back the service goes, and pageSize the most events that it gives at once.
	retention = 90 * 24 * time.Hour
	pageSize  = 50
	// pagesPerName bounds the lookup of one identifier, which returns reads as well.
	pagesPerName = 3
)

// limits bound the requests to the service.
type limits struct {
	// window is the time in which it takes two requests.
	window time.Duration
	// pages is the most that a region's sweep takes, and as many again go to single objects.
	pages int
}

var serviceLimits = limits{window: time.Second, pages: 120}

// service asks CloudTrail for the whole run, one request at a time.
type service struct {
	*reader
	limits
	client   *cloudtrail.Client
	pacer    pacer
	progress func(string)
}

// askService returns a log for each region in which an object is looked for.
func (r *reader) askService(ctx context.Context, request Request, bounds limits) (logs []evidence.AuditLog) {
	lookups := r.search.Lookups()
	if len(lookups) == 0 {
		return nil
	}
	c := store.Config{Env: childenv.ByName(request.Env), Inherited: childenv.Inherited(request.Env)}
	c.Transport = store.NewTransport(c.Env)
	defer c.Transport.CloseIdleConnections()
	account, err := awsauth.SignIn(ctx, c)
	if err != nil {
		return []evidence.AuditLog{{Source: Service, Err: fmt.Errorf("--events %s: %w", Service, err)}}
	}
	s := &service{reader: r, limits: bounds, pacer: pacer{window: bounds.window}, progress: request.Progress}
	s.client = cloudtrail.NewFromConfig(account.AWS, func(o *cloudtrail.Options) {
		// The SDK's own retries would go round the pacer.
		o.Retryer, o.BaseEndpoint = aws.NopRetryer{}, account.Endpoint(ctx, "CloudTrail", "")
		o.EndpointOptions.UseFIPSEndpoint, o.EndpointOptions.UseDualStackEndpoint = account.EndpointVariants(o.BaseEndpoint)
	})
	for _, lookup := range lookups {
		logs = append(logs, s.searchRegion(ctx, lookup))
	}
	return logs
}

// searchRegion sweeps the writes from the newest back, as a lookup by name misses every record that
// lists no resource. Only where they are too many does it ask for older events by name.
// The period is that of the sweep alone.
func (s *service) searchRegion(ctx context.Context, lookup evidence.Lookup) evidence.AuditLog {
	region, now := cmp.Or(lookup.Region, s.client.Options().Region), time.Now().UTC().Truncate(time.Second)
	until := now
	if !lookup.Until.IsZero() && lookup.Until.Before(now) {
		until = lookup.Until
	}
	sweep := &stream{reader: s.reader}
	unexplained := func() []string { return s.search.Unexplained(lookup.Region, cmp.Or(sweep.log.From, until)) }
	writes := types.LookupAttribute{AttributeKey: types.LookupAttributeKeyReadOnly, AttributeValue: new("false")}
	_, err := s.readPages(ctx, sweep, query{region, until, writes}, s.pages, func() bool { return len(unexplained()) == 0 })
	log := sweep.log
	log.Source, log.Region = Service, region
	if err == nil && !log.More && until.After(now.Add(-retention)) {
		widen(&log, now.Add(-retention))
	}
	if !log.From.IsZero() {
		widen(&log, until)
	}
	if err == nil && log.More {
		err = s.lookUpNames(ctx, query{region: region, until: cmp.Or(log.From, until)}, unexplained())
	}
	if err != nil {
		log.Err = fmt.Errorf("--events %s: %w", Service, explain(ctx, region, err))
	}
	return log
}

func (s *service) lookUpNames(ctx context.Context, q query, names []string) error {
	left := s.pages
	for _, name := range names {
		q.attribute = types.LookupAttribute{AttributeKey: types.LookupAttributeKeyResourceName, AttributeValue: &name}
		pages, err := s.readPages(ctx, &stream{reader: s.reader}, q, min(left, pagesPerName), func() bool { return false })
		if err != nil {
			return err
		}
		left -= pages
	}
	return nil
}

// query is one lookup, which takes a single attribute.
type query struct {
	region    string
	until     time.Time
	attribute types.LookupAttribute
}

var errDamagedEvent = &store.Error{Cause: "the service answered with an event that cannot be read", Fix: "Check the endpoint."}

// readPages stops after some pages, or once it has enough. It returns how many it has read.
func (s *service) readPages(ctx context.Context, into *stream, q query, most int, hasEnough func() bool) (pages int, err error) {
	in := &cloudtrail.LookupEventsInput{EndTime: &q.until, MaxResults: new(int32(pageSize)), LookupAttributes: []types.LookupAttribute{q.attribute}}
	for pages < most {
		pages++
		s.progress(fmt.Sprintf("Asking CloudTrail in %s, page %d", q.region, pages))
		page, err := s.lookUp(ctx, q.region, in)
		if err != nil {
			return pages, err
		}
		for _, event := range page.Events {
			record := []byte(aws.ToString(event.CloudTrailEvent))
			if !jsontext.Value(record).IsValid(input.Lenient) || !into.readRecord(record) {
				return pages, errDamagedEvent
			}
		}
		in.NextToken, into.log.More = page.NextToken, aws.ToString(page.NextToken) != ""
		if !into.log.More || hasEnough() {
			break
		}
	}
	return pages, nil
}

// lookUp tries again after throttling, as other programs share the account's limit, and after a fault on the way.
func (s *service) lookUp(ctx context.Context, region string, in *cloudtrail.LookupEventsInput) (*cloudtrail.LookupEventsOutput, error) {
	for attempt := 1; ; attempt++ {
		if err := s.pacer.wait(ctx); err != nil {
			return nil, err
		}
		page, err := s.client.LookupEvents(ctx, in, func(o *cloudtrail.Options) { o.Region = region })
		s.pacer.answered()
		err = awsauth.AnswerOf(err)
		if err == nil || attempt == store.Attempts || !isTransient(err) {
			return page, err
		}
		s.pacer.holdOff(s.window / 2 << (attempt - 1))
	}
}

func isTransient(err error) bool {
	answer, isRefusal := errors.AsType[*store.Answer](err)
	_, isExplained := errors.AsType[*store.Error](err)
	return !isRefusal && !isExplained || isRefusal && (awsauth.Judge(answer) == store.Throttled || answer.Status >= 500)
}

// explain has words of its own where those for a store would mislead.
func explain(ctx context.Context, region string, err error) error {
	access := store.Access{Subject: "the event history of " + region, Permission: "cloudtrail:LookupEvents", Login: awsauth.FixLogin, Judge: awsauth.Judge}
	answer, isRefusal := errors.AsType[*store.Answer](err)
	switch {
	case ctx.Err() != nil:
		return stopped(ctx)
	case !isRefusal:
		return access.Explain(err)
	}
	switch awsauth.Judge(answer) {
	case store.Denied, store.Expired, store.Rejected:
		return access.Explain(err)
	case store.Throttled:
		return &store.Error{
			Cause: fmt.Sprintf("%s cannot be read: the service throttled a request %d times (%s)", access.Subject, store.Attempts, answer),
			Fix:   "Something else uses the account's two requests a second. Try again later, or give the trail's files.",
		}
	default:
		return &store.Error{Cause: fmt.Sprintf("%s cannot be read: the service answered with an error (%s)", access.Subject, answer), Fix: "Try again later, and check the endpoint."}
	}
}
