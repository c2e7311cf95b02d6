// Package progress shows on a terminal what a long run is waiting for.
package progress

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	interval = 200 * time.Millisecond
	// width keeps the line from wrapping, after which it could not be erased.
	width = 70
)

// Line is one line that is written over as the work goes on. A nil Line shows
// nothing, which is what a log wants.
type Line struct {
	w       io.Writer
	mutex   sync.Mutex
	text    string
	since   time.Time
	once    sync.Once
	stop    chan struct{}
	stopped chan struct{}
}

// Start begins to draw on a terminal. Work that ends at once never shows.
func Start(terminal io.Writer) *Line {
	l := &Line{w: terminal, stop: make(chan struct{}), stopped: make(chan struct{})}
	go l.draw()
	return l
}

// Set says what is going on, or with "" that nothing is.
func (l *Line) Set(text string) {
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.text, l.since = text, time.Now()
}

// Stop erases the line. It may be called more than once.
func (l *Line) Stop() {
	if l != nil {
		l.once.Do(func() { close(l.stop) })
		<-l.stopped
	}
}

func (l *Line) draw() {
	defer close(l.stopped)
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	frames := []rune(`|/-\`)
	drawn := 0
	for {
		select {
		case <-l.stop:
			if drawn > 0 {
				_, _ = fmt.Fprint(l.w, "\r\x1b[K") // progress is never worth a failure
			}
			return
		case <-ticker.C:
			l.mutex.Lock()
			text, elapsed := l.text, time.Since(l.since)
			l.mutex.Unlock()
			if text != "" {
				_, _ = fmt.Fprintf(l.w, "\r\x1b[K%c %.*s %ds", frames[drawn%len(frames)], width, text, int(elapsed.Seconds()))
				drawn++
			}
		}
	}
}
