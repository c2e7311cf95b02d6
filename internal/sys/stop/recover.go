package stop

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Recover turns a panic into an error for the user. It must be deferred, in every goroutine
// that works on the user's data. The error says where the panic was, and not what it
// said, as libraries put the values that they were given into theirs.
func Recover(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	what := "a panic"
	if fault, ok := cause.(runtime.Error); ok { // these hold types and numbers only
		what = fault.Error()
	}
	*err = fmt.Errorf("internal error (%s, in %s): this is a bug in tfstrata, please report it with the command that you ran", what, origin())
}

// origin names the innermost functions of a goroutine that is recovering.
func origin() string {
	const skipped, named = 3, 3 // Callers, origin and Recover
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(skipped, callers)])
	var places []string
	for more := true; more && len(places) < named; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") {
			places = append(places, fmt.Sprintf("%s:%d", path.Base(frame.Function), frame.Line))
		}
	}
	return strings.Join(places, " from ")
}
