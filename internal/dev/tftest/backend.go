package tftest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// HTTPBackend serves one state on loopback for Terraform's http backend, and
// records what was asked of it.
type HTTPBackend struct {
	// URL is the address of both the state and its lock.
	URL string

	mu       sync.Mutex
	state    string
	lock     []byte // the holder's lock info, or nil
	requests []string
}

// NewHTTPBackend starts a backend with no state. It stops when the test ends.
func NewHTTPBackend(t testing.TB) *HTTPBackend {
	b := &HTTPBackend{}
	server := httptest.NewServer(http.HandlerFunc(b.serve))
	t.Cleanup(server.Close)
	b.URL = server.URL + "/state"
	return b
}

// Block returns a whole terraform block that selects this backend, with locking.
func (b *HTTPBackend) Block() string {
	return fmt.Sprintf(`terraform {
  backend "http" {
    address        = %[1]q
    lock_address   = %[1]q
    unlock_address = %[1]q
  }
}
`, b.URL)
}

// Requests returns the method of each request since the last Reset, in order.
func (b *HTTPBackend) Requests() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requests)
}

// Reset forgets the requests seen. The state and its lock stay.
func (b *HTTPBackend) Reset() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.requests = nil
}

// State returns the stored state, or "" if there is none.
func (b *HTTPBackend) State() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state
}

// SetState replaces the stored state, as another writer would.
func (b *HTTPBackend) SetState(state string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.state = state
}

// Locked reports whether anyone holds the lock.
func (b *HTTPBackend) Locked() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.lock != nil
}

// SetLock gives the lock to another run with this id, or frees it if id is "".
func (b *HTTPBackend) SetLock(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lock = nil
	if id != "" {
		b.lock = fmt.Appendf(nil, `{"ID":%q}`, id)
	}
}

func (b *HTTPBackend) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	status, reply := b.answer(r, body)
	w.WriteHeader(status)
	_, _ = w.Write(reply) // a client that has gone needs no reply
}

func (b *HTTPBackend) answer(r *http.Request, body []byte) (status int, reply []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.requests = append(b.requests, r.Method)
	switch r.Method {
	case http.MethodGet:
		if b.state == "" {
			return http.StatusNotFound, nil
		}
		return http.StatusOK, []byte(b.state)
	case http.MethodPost, http.MethodDelete:
		if b.lock != nil && r.URL.Query().Get("ID") != lockID(b.lock) {
			return http.StatusConflict, b.lock
		}
		b.state = string(body)
	case "LOCK":
		if b.lock != nil {
			return http.StatusLocked, b.lock
		}
		b.lock = body
	case "UNLOCK":
		// force-unlock may send no lock info.
		if id := lockID(body); b.lock != nil && id != "" && id != lockID(b.lock) {
			return http.StatusConflict, b.lock
		}
		b.lock = nil
	default:
		return http.StatusMethodNotAllowed, nil
	}
	return http.StatusOK, nil
}

// lockID returns the id in a lock info document, or "" if it has none.
func lockID(info []byte) string {
	var lock struct{ ID string }
	if json.Unmarshal(info, &lock) != nil {
		return ""
	}
	return lock.ID
}
