package state

import (
	"errors"
	"fmt"

	"github.com/tfstrata/tfstrata/internal/tf/input"
)

// The errors of [Read] for input that is sound but holds no state to read.
var (
	// ErrNoState is for an empty file, and for `show -json` where there is no state.
	ErrNoState = errors.New("there is no state: the file is empty, or nothing has been applied yet")
	// ErrBackendStub is for .terraform/terraform.tfstate.
	ErrBackendStub = errors.New("this is a backend stub, which only says where the state is kept: use the stack's folder, or the output of `terraform state pull`")
	// ErrEncrypted comes with a State that holds the serial and lineage.
	ErrEncrypted = errors.New("the state is encrypted by OpenTofu: use the output of `tofu state pull`, which decrypts it")
	// ErrNewerFormat is for a format version that this package does not know.
	ErrNewerFormat = errors.New("the state has a newer format than tfstrata reads")
	// ErrNotState is for any other kind of file.
	ErrNotState = errors.New("not a state")
)

// DamagedError is the error of [Read] for a state that is cut short, holds merge-conflict
// markers or is otherwise out of shape. Match it with [errors.As]. It quotes nothing of the file.
type DamagedError struct {
	// Line is where the file stops making sense, from 1. It is 0 where the compression is damaged.
	Line int

	cause error
}

func (e *DamagedError) Error() string { return e.cause.Error() }

func (e *DamagedError) Unwrap() error { return e.cause }

// asDamage tells a damaged file from a reader that failed.
func asDamage(err error) error {
	if damage, ok := errors.AsType[*input.Damage](err); ok {
		return &DamagedError{damage.Line, err}
	}
	if errors.Is(err, input.ErrGzip) {
		return &DamagedError{0, err}
	}
	return err
}

func newerFormat(version string) error {
	return fmt.Errorf("%w (version %s): upgrade tfstrata", ErrNewerFormat, version)
}

func notState(kind input.Kind) error {
	fix := "use a .tfstate file, or the output of `terraform state pull` or `terraform show -json`"
	if kind == input.BinaryPlan {
		fix = "`terraform show -json FILE` turns it into a JSON plan"
	}
	return fmt.Errorf("%w, but %s: %s", ErrNotState, kind, fix)
}
