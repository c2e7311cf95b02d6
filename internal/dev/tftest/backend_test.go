package tftest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

func TestHTTPBackendSeesWritesAndLocks(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		b := tftest.NewHTTPBackend(t)
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": b.Block() + `resource "terraform_data" "a" {}`})
		s.Apply()
		if got := slices.Compact(slices.Sorted(slices.Values(b.Requests()))); !slices.Equal(got, []string{"GET", "LOCK", "POST", "UNLOCK"}) {
			t.Errorf("an apply made the requests %v", got)
		}
		if b.Locked() || !strings.Contains(b.State(), "terraform_data") {
			t.Errorf("after an apply: locked %t, state %q", b.Locked(), b.State())
		}

		b.SetLock("another-run")
		if _, err := s.Try("plan"); err == nil || !strings.Contains(err.Error(), "another-run") {
			t.Errorf("plan on a locked state: got %v, want the holder's id", err)
		}
		b.Reset()
		s.Run("plan", "-lock=false")
		if got := slices.Compact(b.Requests()); !slices.Equal(got, []string{"GET"}) {
			t.Errorf("plan -lock=false made the requests %v", got)
		}
	})
}
