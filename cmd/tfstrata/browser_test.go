package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"
)

// browser is one tab of a headless Chromium, driven through its debugging pipe.
type browser struct {
	t       *testing.T
	out     *os.File
	in      *bufio.Reader
	calls   int
	session string
	events  []browserMessage
}

type browserMessage struct {
	ID                    int
	Method                string
	Params, Result, Error json.RawMessage
}

type params = map[string]any

func startBrowser(t *testing.T) *browser {
	if testing.Short() {
		t.Skip("it runs a browser")
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		stop := t.Skip
		if os.Getenv("CI") != "" {
			stop = t.Fatal
		}
		stop("chromium is not on PATH: install it to test the HTML report in a browser")
	}
	cmd := exec.Command(path, "--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(), "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // Chromium has no sandbox for root
	}
	b := &browser{t: t}
	commands, out, err := os.Pipe()
	b.must(err)
	in, answers, err := os.Pipe()
	b.must(err)
	// Its children inherit stderr, so Wait returns only when none writes to the profile any more.
	cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = []*os.File{commands, answers}, &bytes.Buffer{}, time.Minute
	b.must(errors.Join(cmd.Start(), commands.Close(), answers.Close(), in.SetReadDeadline(time.Now().Add(5*time.Minute))))
	t.Cleanup(func() {
		out.Close() // which makes it exit
		defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
		if err := errors.Join(cmd.Wait(), in.Close()); err != nil {
			t.Logf("chromium: %v\n%s", err, cmd.Stderr)
		}
	})
	b.out, b.in = out, bufio.NewReader(in)

	var tab struct{ TargetID, SessionID string }
	b.must(json.Unmarshal(b.call("Target.createTarget", params{"url": "about:blank"}), &tab))
	b.must(json.Unmarshal(b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}), &tab))
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", params{})
	}
	return b
}

func (b *browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) receive() (message browserMessage) {
	text, err := b.in.ReadBytes(0)
	b.must(err)
	b.must(json.Unmarshal(text[:len(text)-1], &message))
	if message.Method != "" {
		b.events = append(b.events, message)
	}
	return message
}

func (b *browser) call(method string, with params) json.RawMessage {
	b.t.Helper()
	b.calls++
	text, err := json.Marshal(params{"id": b.calls, "sessionId": b.session, "method": method, "params": with})
	b.must(err)
	_, err = b.out.Write(append(text, 0))
	b.must(err)
	for {
		if answer := b.receive(); answer.Error != nil {
			b.t.Fatalf("%s: %s", method, answer.Error)
		} else if answer.ID == b.calls {
			return answer.Result
		}
	}
}

// open loads a file, and forgets the events before it.
func (b *browser) open(path string) {
	b.events = nil
	b.call("Page.navigate", params{"url": (&url.URL{Scheme: "file", Path: path}).String()})
	for len(b.seen("Page.loadEventFired")) == 0 || b.eval(`location.protocol + document.readyState`) != "file:complete" {
		b.receive()
	}
}

// eval returns the value of an expression, as text.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	return b.evaluate("String(" + expression + ")")
}

func (b *browser) evaluate(expression string) string {
	b.t.Helper()
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	b.must(json.Unmarshal(b.call("Runtime.evaluate", params{"expression": expression, "awaitPromise": true}), &answer))
	if answer.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, answer.ExceptionDetails)
	}
	return answer.Result.Value
}

// press types a key into whatever has the focus.
func (b *browser) press(key string) {
	b.call("Input.dispatchKeyEvent", params{"type": "keyDown", "key": key, "text": key})
	b.call("Input.dispatchKeyEvent", params{"type": "keyUp", "key": key})
}

// seen returns the parameters of the events of some kinds.
func (b *browser) seen(methods ...string) (all []string) {
	for _, event := range b.events {
		if slices.Contains(methods, event.Method) {
			all = append(all, string(event.Params))
		}
	}
	return all
}

// resize sets the width of the window.
func (b *browser) resize(width int) {
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
}

// await waits for a promise.
func (b *browser) await(promise string) {
	b.t.Helper()
	b.evaluate(promise + ".then(String)")
}

// settle waits until the page has been drawn, with all that a scroll or a fold sets off.
func (b *browser) settle() {
	b.await(`new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(done))))`)
}

// load does what loads a page, and waits for that.
func (b *browser) load(do func()) {
	b.events = nil
	do()
	for len(b.seen("Page.loadEventFired")) == 0 {
		b.receive()
	}
	b.settle()
}

// back presses the browser's own button, since a script that leaves its page may get no answer.
func (b *browser) back() {
	var history struct {
		CurrentIndex int
		Entries      []struct{ ID int }
	}
	b.must(json.Unmarshal(b.call("Page.getNavigationHistory", params{}), &history))
	b.call("Page.navigateToHistoryEntry", params{"entryId": history.Entries[history.CurrentIndex-1].ID})
}

// click clicks the first element that a selector finds, and waits for what follows.
func (b *browser) click(selector string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`document.querySelector(%q).click()`, selector))
	b.settle()
}

// fill sets a field of the page's form, as typing or choosing does.
func (b *browser) fill(field, value string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`(f => { f.value = %q; f.dispatchEvent(new Event("input", {bubbles: true})) })(document.querySelector("[name=%s]"))`, value, field))
}

// visible returns the texts of the elements that a selector finds and that are neither hidden nor folded away.
func (b *browser) visible(selector string) (texts []string) {
	b.t.Helper()
	list := b.eval(fmt.Sprintf(`JSON.stringify([...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.textContent.trim()))`, selector))
	b.must(json.Unmarshal([]byte(list), &texts))
	return texts
}

// isOnScreen reports whether the first line of an element is in the window, with nothing on top of it.
func (b *browser) isOnScreen(selector string) bool {
	b.t.Helper()
	return b.eval(fmt.Sprintf(`(e => { const box = e.getBoundingClientRect(); return e.contains(document.elementFromPoint(box.left + 12, box.top + 4)) })(document.querySelector(%q))`, selector)) == "true"
}
