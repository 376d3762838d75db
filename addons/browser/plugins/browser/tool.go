// Opens a page in Chromium, takes some steps on it, and returns its text, its
// controls, its console and a screenshot. It reaches servers that you started in
// the sandbox, and the workspace's files, but not the internet. Each call has a
// fresh browser, so repeat the steps that lead to the state you want.
//
//mentask:allow read exec
//mentask:timeout 2m
package browser

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"mentask/host"
)

//go:embed page.js
var pageScript string

const (
	// elementWait is how long a step waits for its element, and replyTime how long
	// Chromium may take to answer.
	elementWait = 10 * time.Second
	replyTime   = 45 * time.Second
	// A page has settled when it has had no request open for quietTime, or after settleTime.
	quietTime  = 300 * time.Millisecond
	settleTime = 5 * time.Second
	// consoleLines keeps a page that logs in a loop from filling the result.
	consoleLines = 100
)

type Input struct {
	// such as http://localhost:3000/, or the path of an HTML file
	URL   string `json:"url"`
	Steps []Step `json:"steps,omitempty"`
	// the window's size in pixels; the default is 1280 by 800
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
}

type Step struct {
	// click, type, press, wait, open or eval
	Action string `json:"action"`
	// for click, type and wait: a CSS selector, or an element's text or label
	Target string `json:"target,omitempty"`
	// what to type or choose in place of the field's value; the key to press, such as Enter; the URL to open; or JavaScript
	Text string `json:"text,omitempty"`
}

func Run(ctx context.Context, in Input) (string, error) {
	b, err := launch(ctx)
	if err != nil {
		return "", err
	}
	defer b.close()
	if err := b.newPage(in); err != nil {
		return "", err
	}
	if err := b.open(in.URL); err != nil {
		return "", err
	}
	var failure error
	for i, step := range in.Steps {
		if failure = b.runStep(step); failure != nil {
			failure = fmt.Errorf("step %d (%s) failed: %w", i+1, step.Action, failure)
			break
		}
	}
	report, err := b.report()
	if err = errors.Join(failure, err); err != nil {
		return "", fmt.Errorf("%w\n\n%s", err, report)
	}
	return report, nil
}

// object holds the parameters of a DevTools command.
type object = map[string]any

// browser speaks the DevTools protocol over two pipes, a JSON message and a zero byte at a time.
type browser struct {
	ctx      context.Context
	cmd      *exec.Cmd
	dir      string
	commands *os.File
	messages chan message
	lastID   int
	session  string

	// requests holds the address of each open request, by its ID.
	requests     map[string]string
	lastActivity time.Time
	console      []string
	values       []string
}

type message struct {
	ID             int
	Method         string
	Params, Result json.RawMessage
	Error          *struct{ Message string }
}

func launch(ctx context.Context) (*browser, error) {
	path := ""
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if found, err := exec.LookPath(name); err == nil && path == "" {
			path = found
		}
	}
	if path == "" {
		return nil, errors.New("neither chromium nor google-chrome is on the PATH; the user must install one")
	}
	// Chromium makes this folder. Doing so here would take the right to write the workspace.
	dir := filepath.Join(os.TempDir(), "browser-"+rand.Text())
	theirInput, commands, inErr := os.Pipe()
	replies, theirOutput, outErr := os.Pipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	defer theirInput.Close()
	defer theirOutput.Close()

	args := []string{"--headless", "--remote-debugging-pipe", "--user-data-dir=" + dir, "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-extensions", "--no-proxy-server", "--hide-scrollbars"}
	if runtime.GOOS == "linux" { // Chromium's own sandbox cannot start inside mentask's
		args = append(args, "--no-sandbox", "--no-zygote")
	}
	cmd := exec.Command(path, args...)
	cmd.Env = append(os.Environ(), "HOME="+dir)
	cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = []*os.File{theirInput, theirOutput}, new(bytes.Buffer), time.Second
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	b := &browser{ctx: ctx, cmd: cmd, dir: dir, commands: commands, messages: make(chan message), requests: map[string]string{}}
	go b.receive(replies)
	return b, nil
}

func (b *browser) receive(replies *os.File) {
	defer close(b.messages)
	defer replies.Close()
	for reader := bufio.NewReader(replies); ; {
		data, err := reader.ReadBytes(0)
		var m message
		if err != nil || json.Unmarshal(data[:len(data)-1], &m) != nil {
			return
		}
		b.messages <- m
	}
}

// close ends Chromium, which exits when its pipe is closed.
func (b *browser) close() {
	b.commands.Close()
	defer time.AfterFunc(settleTime, func() { b.cmd.Process.Kill() }).Stop()
	go func() {
		for range b.messages {
		}
	}()
	b.cmd.Wait()
	exec.Command("rm", "-rf", b.dir).Run()
}

func (b *browser) send(method string, params object) {
	b.lastID++
	command := object{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	data, _ := json.Marshal(command)  // it holds only plain values
	b.commands.Write(append(data, 0)) // if Chromium is gone, waiting for the reply says so
}

// call sends a command and decodes its result into result, unless that is nil.
func (b *browser) call(method string, params object, result any) error {
	b.send(method, params)
	id, timeout := b.lastID, time.After(replyTime)
	for {
		select {
		case m, alive := <-b.messages:
			switch {
			case !alive:
				b.cmd.Wait()
				log := fmt.Sprint(b.cmd.Stderr)
				return fmt.Errorf("Chromium ended: %s", log[max(0, len(log)-1500):])
			case m.ID != id:
				b.handleEvent(m)
			case m.Error != nil:
				return errors.New(m.Error.Message)
			case result == nil:
				return nil
			default:
				return json.Unmarshal(m.Result, result)
			}
		case <-timeout:
			return fmt.Errorf("the page did not answer %s within %s", method, replyTime)
		case <-b.ctx.Done():
			return b.ctx.Err()
		}
	}
}

// value is a JavaScript value as the protocol describes it.
type value struct {
	Type, Description string
	Value             json.RawMessage
	Preview           struct {
		Properties []struct{ Name, Value string }
	}
}

func (v value) text() string {
	var s string
	switch {
	case v.Type == "string" && json.Unmarshal(v.Value, &s) == nil:
		return s
	case v.Value != nil:
		return string(v.Value)
	case len(v.Preview.Properties) > 0 && !strings.Contains(v.Description, "\n"):
		var fields []string
		for _, p := range v.Preview.Properties {
			fields = append(fields, p.Name+": "+p.Value)
		}
		return "{" + strings.Join(fields, ", ") + "}"
	}
	return cmp.Or(v.Description, v.Type)
}

type exception struct {
	Text      string
	Exception value
}

// handleEvent follows the page's console, dialogs and requests.
func (b *browser) handleEvent(m message) {
	var p struct {
		Type, Message, RequestID string
		Args                     []value
		ExceptionDetails         exception
		Entry                    struct{ Level, Text, URL string }
		Request                  struct{ URL string }
	}
	json.Unmarshal(m.Params, &p) // a field of another shape belongs to an event that is not used
	switch m.Method {
	case "Runtime.consoleAPICalled":
		var words []string
		for _, arg := range p.Args {
			words = append(words, arg.text())
		}
		b.log(p.Type, strings.Join(words, " "))
	case "Runtime.exceptionThrown":
		b.log("error", p.ExceptionDetails.Text+" "+p.ExceptionDetails.Exception.text())
	case "Log.entryAdded":
		if !strings.HasSuffix(p.Entry.URL, "/favicon.ico") {
			b.log(p.Entry.Level, p.Entry.Text+" "+p.Entry.URL)
		}
	case "Page.javascriptDialogOpening":
		b.log(p.Type, p.Message+" (accepted)")
		b.send("Page.handleJavaScriptDialog", object{"accept": true})
	case "Network.requestWillBeSent":
		if p.Type != "EventSource" { // that stays open
			b.requests[p.RequestID], b.lastActivity = p.Request.URL, time.Now()
		}
	case "Network.loadingFinished", "Network.loadingFailed":
		delete(b.requests, p.RequestID)
		b.lastActivity = time.Now()
	}
}

func (b *browser) log(level, text string) {
	switch {
	case len(b.console) < consoleLines:
		b.console = append(b.console, fmt.Sprintf("%s: %.1000s", level, strings.TrimSpace(text)))
	case len(b.console) == consoleLines:
		b.console = append(b.console, "[later lines are left out]")
	}
}

// settle waits until the page has loaded and its requests have ended.
func (b *browser) settle() {
	b.lastActivity = time.Now()
	for start := time.Now(); time.Since(start) < settleTime && b.ctx.Err() == nil; time.Sleep(quietTime / 6) {
		// Between two pages this fails, and is tried again.
		state, _ := b.eval("document.readyState")
		if state.text() == "complete" && len(b.requests) == 0 && time.Since(b.lastActivity) >= quietTime {
			return
		}
	}
	for id, address := range b.requests {
		b.log("still loading", address)
		delete(b.requests, id)
	}
}

func (b *browser) newPage(in Input) error {
	var ids struct{ TargetID, SessionID string }
	if err := b.call("Target.createTarget", object{"url": "about:blank"}, &ids); err != nil {
		return err
	}
	if err := b.call("Target.attachToTarget", object{"targetId": ids.TargetID, "flatten": true}, &ids); err != nil {
		return err
	}
	b.session = ids.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.send(domain+".enable", object{})
	}
	const minSize, maxSize = 200, 4000
	return b.call("Emulation.setDeviceMetricsOverride", object{
		"width": min(max(cmp.Or(in.Width, 1280), minSize), maxSize), "height": min(max(cmp.Or(in.Height, 800), minSize), maxSize),
		"deviceScaleFactor": 1, "mobile": false,
	}, nil)
}

func (b *browser) open(address string) error {
	if !strings.Contains(address, "://") {
		if _, err := os.Stat(address); err == nil {
			path, _ := filepath.Abs(address) // Stat has found the working folder
			address = (&url.URL{Scheme: "file", Path: path}).String()
		} else {
			address = "http://" + address
		}
	}
	// A server that was started a moment ago may not be listening yet.
	for start := time.Now(); ; time.Sleep(quietTime) {
		var result struct{ ErrorText string }
		switch err := b.call("Page.navigate", object{"url": address}, &result); {
		case err != nil:
			return fmt.Errorf("open %s: %w", address, err)
		case result.ErrorText == "" || result.ErrorText == "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
			b.settle()
			return nil
		case result.ErrorText != "net::ERR_CONNECTION_REFUSED" || time.Since(start) > settleTime:
			return fmt.Errorf("open %s: %s; only the workspace's files and servers that were started in the sandbox can be reached", address, result.ErrorText)
		}
	}
}

func (b *browser) eval(script string) (value, error) {
	var reply struct {
		Result           value
		ExceptionDetails *exception
	}
	err := b.call("Runtime.evaluate", object{"expression": script, "returnByValue": true, "awaitPromise": true}, &reply)
	if err == nil && reply.ExceptionDetails != nil {
		err = errors.New(reply.ExceptionDetails.Exception.text())
	}
	return reply.Result, err
}

// inPage calls a function of page.js.
func (b *browser) inPage(function string, args ...string) (value, error) {
	encoded, _ := json.Marshal(append([]string{}, args...)) // strings always encode
	return b.eval(fmt.Sprintf("(() => {%s\nreturn %s(...%s)})()", pageScript, function, encoded))
}

// await calls a function of page.js until it no longer fails.
func (b *browser) await(function string, args ...string) (value, error) {
	for start := time.Now(); ; time.Sleep(quietTime) {
		if v, err := b.inPage(function, args...); err == nil || time.Since(start) > elementWait {
			return v, err
		}
	}
}

func (b *browser) runStep(s Step) (err error) {
	if s.Target == "" && slices.Contains([]string{"click", "type", "wait"}, s.Action) {
		return errors.New("it needs a target")
	}
	switch s.Action {
	case "open":
		return b.open(s.Text)
	case "click":
		err = b.click(s.Target)
	case "type":
		var isText value
		if isText, err = b.await("enter", s.Target, s.Text); err == nil && isText.text() == "true" {
			err = b.call("Input.insertText", object{"text": s.Text}, nil)
		}
	case "press":
		err = b.press(s.Text)
	case "wait":
		_, err = b.await("waitFor", s.Target)
	case "eval":
		var v value
		if v, err = b.eval(s.Text); err == nil {
			b.values = append(b.values, v.text())
		}
	default:
		return errors.New("the actions are click, type, press, wait, open and eval")
	}
	b.settle()
	return err
}

// click uses the mouse, so that an element which a user could not reach fails here too.
func (b *browser) click(target string) error {
	var point struct{ X, Y float64 }
	v, err := b.await("centre", target)
	if err == nil {
		err = json.Unmarshal(v.Value, &point)
	}
	for _, kind := range []string{"mouseMoved", "mousePressed", "mouseReleased"} {
		if err == nil {
			err = b.call("Input.dispatchMouseEvent", object{"type": kind, "x": point.X, "y": point.Y, "button": "left", "clickCount": 1}, nil)
		}
	}
	return err
}

func (b *browser) press(key string) error {
	codes := map[string]int{"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
		"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Delete": 46}
	text := ""
	switch {
	case key == "Enter":
		text = "\r"
	case len([]rune(key)) == 1:
		text = key
	case codes[key] == 0:
		return fmt.Errorf("the key %q is neither one character nor one of %q", key, slices.Sorted(maps.Keys(codes)))
	}
	if err := b.call("Input.dispatchKeyEvent", object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": codes[key], "text": text}, nil); err != nil {
		return err
	}
	return b.call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key, "windowsVirtualKeyCode": codes[key]}, nil)
}

// report describes the page as it is now, and attaches a screenshot.
func (b *browser) report() (string, error) {
	page, err := b.inPage("describe")
	var shot struct{ Data []byte }
	if err == nil {
		err = b.call("Page.captureScreenshot", object{"format": "png"}, &shot)
	}
	if err == nil {
		err = host.Attach(b.ctx, "screenshot.png", shot.Data)
	}
	report := page.text() + "\n\nConsole:\n" + cmp.Or(strings.Join(b.console, "\n"), "(empty)")
	if len(b.values) > 0 {
		report += "\n\nValues of eval:\n" + strings.Join(b.values, "\n")
	}
	return report, err
}
