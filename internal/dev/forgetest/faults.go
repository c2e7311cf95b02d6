package forgetest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"
)

// Clock passes only when it is waited for, and then at once.
type Clock struct {
	mutex   sync.Mutex
	elapsed time.Duration
	// OnWait, if set, is called in place of each wait, which then never ends.
	OnWait func()
}

// Now starts on a day that is not today, so that a client cannot go by the machine's.
func (c *Clock) Now() time.Time {
	return time.Date(2020, time.March, 1, 12, 0, 0, 0, time.UTC).Add(c.Elapsed())
}

// Elapsed is the time that has been waited for.
func (c *Clock) Elapsed() time.Duration {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.elapsed
}

// After lets a time pass.
func (c *Clock) After(d time.Duration) <-chan time.Time {
	if c.OnWait != nil {
		c.OnWait()
		return nil
	}
	c.mutex.Lock()
	c.elapsed += d
	c.mutex.Unlock()
	passed := make(chan time.Time, 1)
	passed <- c.Now()
	return passed
}

// Fault answers a request in place of the server.
type Fault func(*Server, http.ResponseWriter, *http.Request)

type fault struct {
	method, path string
	times        int
	answer       Fault
}

// Inject has a fault answer the next few requests that match, such as "POST /issues". The path is the end of theirs.
func (s *Server) Inject(request string, times int, answer Fault) {
	method, path, _ := strings.Cut(request, " ")
	f := &fault{method, path, times, answer}
	s.faults = append(s.faults, f)
	s.t.Cleanup(func() {
		if f.times == times {
			s.t.Errorf("no %s met its fault", request)
		}
	})
}

func (s *Server) faultFor(r *http.Request) Fault {
	for _, f := range s.faults {
		if f.times > 0 && f.method == r.Method && strings.HasSuffix(r.URL.Path, f.path) {
			f.times--
			return f.answer
		}
	}
	return Serve
}

// Serve is no fault: it answers as the forge does.
func Serve(s *Server, w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

// LostReply carries a request out, and hangs up.
func LostReply(s *Server, _ http.ResponseWriter, r *http.Request) {
	Serve(s, httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// BadGateway carries a request out, and answers as a proxy does that gave up on it.
func BadGateway(s *Server, w http.ResponseWriter, r *http.Request) {
	Serve(s, httptest.NewRecorder(), r)
	http.Error(w, "<html>Bad gateway</html>", http.StatusBadGateway)
}

// Status refuses a request.
func Status(status int, message string) Fault {
	return func(_ *Server, w http.ResponseWriter, _ *http.Request) { refuse(w, status, message) }
}

// RetryAfter is GitHub's secondary rate limit, or GitLab's limit.
func RetryAfter(d time.Duration) Fault {
	return func(s *Server, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", fmt.Sprint(d.Seconds()))
		s.limit(w, d, "You have exceeded a secondary rate limit.")
	}
}

// UsedUp is a rate limit that says when it is reset.
func UsedUp(d time.Duration) Fault {
	return func(s *Server, w http.ResponseWriter, _ *http.Request) {
		s.tellUsedUp(w, d)
		s.limit(w, d, "API rate limit exceeded")
	}
}

// LastAllowed serves a request, and says that no more will be for a while.
func LastAllowed(d time.Duration) Fault {
	return func(s *Server, w http.ResponseWriter, r *http.Request) {
		s.tellUsedUp(w, d)
		s.limitedUntil = s.Clock.Now().Add(d)
		Serve(s, w, r)
	}
}

// SilentLimit is a rate limit with no header, after which a client is to wait a minute.
func SilentLimit(s *Server, w http.ResponseWriter, _ *http.Request) {
	s.limit(w, time.Minute, "You have exceeded a secondary rate limit.")
}

func (s *Server) tellUsedUp(w http.ResponseWriter, d time.Duration) {
	prefix := map[string]string{"GitHub": "X-RateLimit-", "GitLab": "RateLimit-"}[s.Name]
	w.Header().Set(prefix+"Remaining", "0")
	w.Header().Set(prefix+"Reset", fmt.Sprint(s.Clock.Now().Add(d).Unix()))
}

func (s *Server) limit(w http.ResponseWriter, d time.Duration, message string) {
	s.limitedUntil = s.Clock.Now().Add(d)
	if s.Name == "GitHub" {
		refuse(w, http.StatusForbidden, message)
	} else {
		http.Error(w, "Retry later", http.StatusTooManyRequests)
	}
}
