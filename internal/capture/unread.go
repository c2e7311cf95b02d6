package capture

import (
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
)

// Unread returns the evidence on a stack whose work was lost: the error, and the path and
// the workspace by which a history and an issue know the stack.
func Unread(request Request, err error) *evidence.Stack {
	g := New(request)
	g.Fail(err)
	options := g.Driver
	options.Dir = g.Target
	if scout, err := terraform.New(options); err == nil { // it is a folder
		g.Path, g.Workspace = pathInRepository(g.Target), scout.Workspace()
	}
	return g.Stack
}
