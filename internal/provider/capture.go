package provider

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mentask-go/mentask/internal/provider/wire"
)

// newTransport returns a transport that logs and captures as the options ask.
func newTransport(opts Options) (*wire.Transport, error) {
	t := &wire.Transport{}
	if opts.Debug != nil {
		var mu sync.Mutex
		t.Log = func(line string) {
			mu.Lock()
			defer mu.Unlock()
			fmt.Fprintln(opts.Debug, time.Now().Format("15:04:05.000"), opts.Scrubber.Scrub(line))
		}
	}
	if opts.Capture != "" {
		if err := os.MkdirAll(opts.Capture, 0o700); err != nil {
			return nil, fmt.Errorf("--capture: %w", err)
		}
		t.Capture = capturer(opts)
	}
	return t, nil
}

// capturer returns a function that saves a request's body under a name that sorts by
// time. If the request is refused, the answer is saved beside it.
func capturer(opts Options) func(body []byte) (refused func(answer string)) {
	var count atomic.Int64
	warn := warnings{tell: opts.Warn}
	tag := rand.Text()[:4] // other models and processes may share the folder
	save := func(name, text string) {
		if err := os.WriteFile(filepath.Join(opts.Capture, name), []byte(opts.Scrubber.Scrub(text)+"\n"), 0o600); err != nil {
			warn.once("some requests could not be saved in " + opts.Capture)
		}
	}
	return func(body []byte) func(string) {
		name := fmt.Sprintf("%s-%s-%04d", time.Now().UTC().Format("20060102T150405.000"), tag, count.Add(1))
		save(name+".json", string(body))
		return func(answer string) { save(name+".refused.txt", answer) }
	}
}
