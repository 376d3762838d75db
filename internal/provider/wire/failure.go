package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
)

// Failure is a classified complaint from a service.
type Failure struct {
	Class llm.Error
	// Status is the HTTP status, or 0 for a failure inside a stream.
	Status int
	// BadKey reports that the key was missing or refused.
	BadKey bool
}

func (f *Failure) Error() string { return f.Class.Message }

// Retry is a failure that may pass.
func Retry(format string, args ...any) *Failure {
	return &Failure{Class: llm.Error{Message: fmt.Sprintf(format, args...), Retry: true}}
}

// Final is a failure that the same request would meet again.
func Final(format string, args ...any) *Failure {
	return &Failure{Class: llm.Error{Message: fmt.Sprintf(format, args...)}}
}

// Filtered is the failure for a reply that the service would not give.
func Filtered(reason string) *Failure {
	return Final("the service withheld the reply (%s); rephrase the request or change the model", reason)
}

// Garbled is the failure for a chunk that could not be decoded.
func Garbled(err error) *Failure { return Retry("the stream is garbled: %v", err) }

// complaint covers the error bodies of all the services.
type complaint struct {
	Error    json.RawMessage `json:"error"`
	Message  string          `json:"message"`
	Detail   string          `json:"detail"`
	Code     json.RawMessage `json:"code"`
	Context  int             `json:"n_ctx"`
	Metadata struct {
		Raw string `json:"raw"`
	} `json:"metadata"`
	Details []struct {
		RetryDelay string `json:"retryDelay"`
	} `json:"details"`
}

// readComplaint digs out the innermost error. Ollama, for one, wraps its
// runner's JSON in a string.
func readComplaint(body []byte) complaint {
	body = bytes.TrimSpace(body)
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var c complaint
	if json.Unmarshal(body, &c.Message) == nil {
		body = []byte(c.Message)
	}
	_ = json.Unmarshal(body, &c) // a field of another type leaves the rest usable
	if IsSet(c.Error) && (c.Message == "" || c.Error[0] == '{') {
		return readComplaint(c.Error)
	}
	if c.Message == string(body) && c.Detail != "" {
		c.Message = ""
	}
	c.Message = cmp.Or(c.Message, c.Detail, string(body))
	if c.Metadata.Raw != "" {
		c.Message += ": " + readComplaint([]byte(c.Metadata.Raw)).Message
	}
	return c
}

// IsSet reports whether a JSON field says anything.
func IsSet(raw json.RawMessage) bool {
	switch string(raw) {
	case "", "null", `""`, "false", "{}", "[]":
		return false
	}
	return true
}

// Classify judges an error body. status is 0 for one found inside a stream.
func Classify(status int, header http.Header, body []byte) *Failure {
	c := readComplaint(body)
	f := &Failure{Status: status}
	f.Class.Message = summary(status, c.Message)
	f.Class.RetryAfter = delay(header, c)
	if code, err := strconv.Atoi(string(c.Code)); status == 0 && err == nil && code >= 400 && code < 600 {
		status = code
	}
	all, message := strings.ToLower(string(body)), strings.ToLower(c.Message)

	switch {
	case status == http.StatusUnauthorized || mentions(all, "api_key_invalid", "invalid_api_key", "authentication_error"):
		f.BadKey = true
	case mentions(all, "insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "spend_limit_reached",
		"organization_usage_limit_exceeded", "billing_error", "--jinja"):
		// These come as 429 and 500, but waiting does not mend them.
	case status == http.StatusTooManyRequests:
		f.Class.Retry = true
	case status == http.StatusRequestEntityTooLarge || isOverflow(all):
		f.Class.Overflow, f.Class.Window = true, cmp.Or(c.Context, statedWindow(message))
	case rejectsBlock(status, message):
		f.Class.BadBlock = true
	case status == http.StatusPaymentRequired:
		f.Class.Retry = f.Class.RetryAfter > 0
	case status == 0:
		f.Class.Retry = !mentions(all, "invalid_request", "invalid_prompt", "permission_error", "not_found_error", "policy")
	default:
		f.Class.Retry = status == http.StatusRequestTimeout || status == http.StatusConflict ||
			status >= 500 && status != http.StatusNotImplemented
	}
	return f
}

func isOverflow(body string) bool {
	return mentions(body, "exceeds the context window", "maximum context length", "context_length_exceeded",
		"prompt is too long", "exceed_context_size_error", "exceeds the available context size", "exceed context limit",
		"exceeds the context length", "greater than the context length", "context the overflows") ||
		strings.Contains(body, "input token count") && strings.Contains(body, "exceeds the maximum")
}

// rejectsBlock reports whether a complaint is about replayed reasoning or an image.
func rejectsBlock(status int, message string) bool {
	if mentions(message, "image input is not supported", "support image input") {
		return true // llama.cpp says so with a 500, OpenRouter with a 404
	}
	return (status == 0 || status == http.StatusBadRequest || status == http.StatusUnprocessableEntity) &&
		mentions(message, "signature", "thinking block", "`thinking`", "redacted_thinking", "encrypted", "of type 'reasoning'",
			"reasoning_content", "reasoning_details", "reasoning block", "image")
}

func mentions(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(text, p) })
}

var windowPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:context length (?:is|of only|of)|tokens allowed|context size|\d+ tokens >|\d >) \(?(\d+)`)
})

func statedWindow(message string) int {
	match := windowPattern().FindStringSubmatch(message)
	if match == nil {
		return 0
	}
	n, _ := strconv.Atoi(match[1][:min(len(match[1]), 9)])
	return n
}

// delay is how long the server asked us to wait.
func delay(header http.Header, c complaint) time.Duration {
	value := header.Get("Retry-After")
	candidates := []string{header.Get("Retry-After-Ms") + "ms", value + "s"}
	for _, d := range c.Details {
		candidates = append(candidates, d.RetryDelay)
	}
	for _, text := range candidates {
		if d, err := time.ParseDuration(text); err == nil && d > 0 {
			return d
		}
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

func summary(status int, message string) string {
	message = strings.Join(strings.Fields(message), " ")
	if len(message) > limits.ErrorBytes {
		// Cutting at a space leaves no half of a key for the scrubber to miss.
		message = message[:max(strings.LastIndexByte(message[:limits.ErrorBytes], ' '), 0)] + "…"
	}
	if status == 0 {
		return message
	}
	return fmt.Sprintf("%s (HTTP %d)", cmp.Or(message, http.StatusText(status)), status)
}
