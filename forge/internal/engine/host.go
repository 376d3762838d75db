package engine

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/keyvalue"
	"github.com/mentask-go/mentask/internal/limits"
)

// Host serves the functions of package host other than Call. Examples use the zero
// Host: its store is empty and not saved, and attachments are discarded.
type Host struct {
	// StoreFile holds the plugin's store.
	StoreFile string
	Attach    func(name string, data []byte) error
	Ask       func(ctx context.Context, prompt string) (string, error)
}

// hostPrefix starts the name under which a worker calls such a function, with a list
// of strings as its arguments. No tool's name has a dot.
const hostPrefix = "host."

// hostCalls serves the host functions for one call of a plugin.
type hostCalls struct {
	call        Call
	allow       check.Capabilities
	store       keyvalue.Store
	asks, files atomic.Int64
}

// serve checks the capability again, since a worker can send anything.
func (h *hostCalls) serve(ctx context.Context, name string, args json.RawMessage) (string, error) {
	function, isHost := strings.CutPrefix(name, hostPrefix)
	if !isHost {
		function = "Call"
	}
	if need := check.HostFuncCapability(function); need != "" && !h.allow.Has(need) {
		return "", fmt.Errorf("host.%s needs the line //mentask:allow %s", function, need)
	}
	if reply, ok := h.call.replies[name]; ok {
		return reply, nil
	}
	if !isHost {
		if h.call.Invoke == nil {
			return "", h.unavailable(name)
		}
		return h.call.Invoke(ctx, name, args)
	}
	var words [2]string
	if err := json.Unmarshal(args, &words); err != nil {
		return "", fmt.Errorf("%s is not a tool", name)
	}
	switch function {
	case "Get":
		return h.store.Get(words[0])
	case "Put":
		return "", h.store.Put(words[0], words[1])
	case "Attach":
		return "", h.attach(words[0], words[1])
	case "Ask":
		return h.ask(ctx, words[0])
	}
	return "", fmt.Errorf("%s is not a tool", name)
}

func (h *hostCalls) unavailable(name string) error {
	if h.call.replies != nil {
		return fmt.Errorf(`the example has no reply for %s; add "tools": {%[1]q: "…"}`, name)
	}
	return fmt.Errorf("%s cannot be called from %s here", name, h.call.Entry)
}

func (h *hostCalls) ask(ctx context.Context, prompt string) (string, error) {
	switch {
	case h.call.Host.Ask == nil:
		return "", h.unavailable("host.Ask")
	case strings.TrimSpace(prompt) == "":
		return "", errors.New("host.Ask: the prompt is empty")
	case h.asks.Add(1) > limits.PluginAsks:
		return "", fmt.Errorf("host.Ask: one call may ask %d times; put more into each prompt", limits.PluginAsks)
	}
	return h.call.Host.Ask(ctx, prompt)
}

func (h *hostCalls) attach(name, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case err != nil:
		return err
	case !isPlainName(name):
		return fmt.Errorf("host.Attach: %.80q is not a plain file name of up to %d bytes, such as report.csv", name, limits.AttachmentName)
	case h.files.Add(1) > limits.PluginAttachments:
		return fmt.Errorf("host.Attach: one call may attach %d files; put them into an archive", limits.PluginAttachments)
	case h.call.Host.Attach == nil:
		return nil
	}
	return h.call.Host.Attach(name, data)
}

// isPlainName refuses paths, and characters that would control a terminal or reorder text.
func isPlainName(name string) bool {
	odd := func(r rune) bool { return r == '/' || r == '\\' || !unicode.IsGraphic(r) }
	return strings.Trim(name, ". ") != "" && len(name) <= limits.AttachmentName && !strings.ContainsFunc(name, odd)
}
