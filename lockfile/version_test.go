package lockfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/lockfile"
)

func TestAllows(t *testing.T) {
	for _, tc := range []struct {
		constraints, version string
		want                 bool
	}{
		{"", "1.2.3", true},
		{"~> 2", "2.9.0", true},
		{"~> 2", "3.3.0", false},
		{"~> 2.1.0", "2.2.0", false},
		{">=1,<2", "1.10.0", true},
		{"", "1.0.0-rc1", false},
		{">= 1.0.0-rc1", "1.0.0-rc2", false},
		{"1.0.0-rc1", "1.0.0-rc1", true},
	} {
		if got, err := lockfile.Allows(tc.constraints, tc.version); err != nil || got != tc.want {
			t.Errorf("Allows(%q, %q) = %t, %v; want %t", tc.constraints, tc.version, got, err, tc.want)
		}
	}
}

func TestAllowsRefusesBadInput(t *testing.T) {
	for _, tc := range []struct{ constraints, version, want string }{
		{"=> 1.0", "1.0.0", "the constraints are not"},
		{"> 99999999999999999999", "1.0.0", "too large"},
		{"> 1.0", "99999999999999999999.0.0", "too large"},
		{"> 1.0", "", "the version is not"},
	} {
		if got, err := lockfile.Allows(tc.constraints, tc.version); got || err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("Allows(%q, %q) = %t, %v; want an error with %q", tc.constraints, tc.version, got, err, tc.want)
		}
	}
}

// The mirror holds only 1.0.0, so init succeeds exactly where that is allowed.
func TestAllowsAgreesWithInit(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		for _, constraints := range []string{"~> 0", "~> 0.9", "~>1", "1", "> 1", "!= 1.0", "<= 1, >0.9,!=0.10, >= 1.0.0-rc1, <= 1.0"} {
			s := tftest.NewStack(t, bin, map[string]string{"main.tf": strings.Replace(tftest.Providers, "~> 1.0", constraints, 1)})
			_, initErr := s.Try("init")
			if got, err := lockfile.Allows(constraints, "1.0.0"); err != nil || got != (initErr == nil) {
				t.Errorf("Allows(%q) = %t, %v; init gives %v", constraints, got, err, initErr)
			}
			if initErr == nil && lockedProvider(t, s).Constraints == "" {
				t.Errorf("the constraints %q were not read back", constraints)
			}
		}
	})
}

func FuzzAllows(f *testing.F) {
	f.Add("~> 1.2, != 1.3.0", "1.4.0")
	f.Add("~> 18446744073709551615", "1.0.0-a.1+b")
	f.Fuzz(func(t *testing.T, constraints, version string) {
		if ok, err := lockfile.Allows(constraints, version); ok && err != nil {
			t.Errorf("allowed despite the error %v", err)
		}
	})
}

func ExampleAllows() {
	fmt.Println(lockfile.Allows("~> 6.0", "6.46.0"))
	fmt.Println(lockfile.Allows("~> 6", "7.0.0"))
	// Output:
	// true <nil>
	// false <nil>
}
