package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode"
)

// countInterval is the least time between two lines that differ only in their numbers.
const countInterval = 5 * time.Second

// Log writes a line for each step, with the time since it was made.
type Log struct {
	w       io.Writer
	prefix  string
	now     func() time.Time
	started time.Time

	mutex  sync.Mutex
	last   string
	lastAt time.Time
}

// NewLog starts the clock.
func NewLog(w io.Writer, prefix string, now func() time.Time) *Log {
	return &Log{w: w, prefix: prefix, now: now, started: now()}
}

// Step says that a step begins. One that repeats the last or only counts on, as "Read 5 of 900" does, is written now and then.
func (l *Log) Step(subject, step string) {
	if step == "" {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now, words := l.now(), strings.Join(strings.FieldsFunc(step, unicode.IsDigit), "")
	if subject+words == l.last && now.Sub(l.lastAt) < countInterval {
		return
	}
	l.last, l.lastAt = subject+words, now
	if subject != "" {
		step = subject + ": " + step
	}
	_, _ = fmt.Fprintf(l.w, "%s[%.1fs] %s\n", l.prefix, now.Sub(l.started).Seconds(), step) // progress is never worth a failure
}
