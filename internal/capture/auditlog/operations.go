package auditlog

import (
	"cmp"
	"sync"

	"github.com/tfstrata/tfstrata/internal/evidence"
)

// stage is what one record says of a long operation.
type stage uint8

const (
	// started does not count until the operation has succeeded.
	started stage = 1 << iota
	// accepted counts unless the operation has failed.
	accepted
	succeeded
	failed
)

const (
	// operationsSize bounds the bytes of the operations that wait for more records.
	operationsSize = 16 << 20
	// operationSize is about what one takes apart from its request.
	operationSize = 1 << 10
)

// operations joins the records of long operations. GCP and Azure log the request at the start
// and the outcome at the end, and the two may come in any order and in different files.
// Only those that name a wanted object get here, and the oldest are passed on to make room.
type operations struct {
	deliver func(*evidence.Call)

	mutex sync.Mutex
	byID  map[string]*operation
	queue []*operation
	size  int
}

type operation struct {
	call   *evidence.Call
	stages stage
}

func newOperations(deliver func(*evidence.Call)) *operations {
	return &operations{deliver: deliver, byID: map[string]*operation{}}
}

func (o *operations) add(call *evidence.Call, reached stage) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	known := o.byID[call.ID]
	if known == nil {
		known = &operation{call: call}
		o.byID[call.ID], o.queue = known, append(o.queue, known)
		o.size += operationSize
	} else {
		o.size -= len(known.call.Request)
		known.call = joined(known.call, call)
	}
	known.stages |= reached
	o.size += len(known.call.Request)
	for o.size > operationsSize {
		o.deliverOldest()
	}
}

// joined returns the earlier of two records, with what only the later one tells.
func joined(a, b *evidence.Call) *evidence.Call {
	if b.Time.Before(a.Time) {
		a, b = b, a
	}
	a.Actor, a.Source, a.Via = cmp.Or(a.Actor, b.Actor), cmp.Or(a.Source, b.Source), cmp.Or(a.Via, b.Via)
	if len(b.Request) > len(a.Request) {
		a.Request = b.Request
	}
	return a
}

// flush passes on all that wait.
func (o *operations) flush() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for len(o.queue) > 0 {
		o.deliverOldest()
	}
}

func (o *operations) deliverOldest() {
	oldest := o.queue[0]
	o.queue[0], o.queue = nil, o.queue[1:]
	delete(o.byID, oldest.call.ID)
	o.size -= operationSize + len(oldest.call.Request)
	if oldest.stages&failed == 0 && oldest.stages&(accepted|succeeded) != 0 {
		o.deliver(oldest.call)
	}
}
