package capture

import (
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/state"
)

// batchSize is how many bytes of attributes are handed over at once.
const batchSize = 1 << 20

// learner learns the secrets of a state's objects on another core, as that takes
// as long as reading them. Nothing else may use the redactor until it has finished.
type learner struct {
	redactor *redact.Redactor
	// filling takes objects while the worker learns from spare.
	filling, spare batch
	// learnt tells that the worker has ended, and with what panic.
	learnt chan any
}

type batch struct {
	objects    []state.Object
	attributes []byte
}

// visit copies an object, whose attributes last only during the call.
func (l *learner) visit(object *state.Object) {
	b, start := &l.filling, len(l.filling.attributes)
	b.objects, b.attributes = append(b.objects, *object), append(b.attributes, object.Attributes...)
	b.objects[len(b.objects)-1].Attributes = b.attributes[start:]
	if len(b.attributes) >= batchSize {
		l.handOver()
	}
}

func (l *learner) handOver() {
	l.wait()
	full := l.filling
	l.filling, l.spare = batch{l.spare.objects[:0], l.spare.attributes[:0]}, full
	l.learnt = make(chan any, 1)
	go func() {
		defer func() { l.learnt <- recover() }()
		for i := range full.objects {
			l.redactor.LearnObject(&full.objects[i])
		}
	}()
}

// wait passes a panic on to the caller, who can recover.
func (l *learner) wait() {
	if l.learnt == nil {
		return
	}
	if cause := <-l.learnt; cause != nil {
		panic(cause)
	}
}

func (l *learner) finish() {
	l.handOver()
	l.wait()
}
