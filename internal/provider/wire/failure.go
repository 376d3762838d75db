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
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/llm"
)

// Failure is a classified complaint from a service.
type Failure struct {
	Class llm.Error
	// Status is the HTTP status, or 0 for a failure inside a stream.
	Status int
	// BadCall reports that the service withheld a malformed call of the model's.
	BadCall bool

	body []byte
	// complaint is the message, with its code and parameter, in lower case.
	complaint string
	// unexplained is set if the complaint fits no known kind.
	unexplained bool
}

func (f *Failure) Error() string { return f.Class.Message }

// Refusal returns the failure of a request that asked for maxOutput tokens, for
// [quirk.Diagnose]. One inside a stream gets the status that it stands for.
func (f *Failure) Refusal(maxOutput int) quirk.Refusal {
	status := f.Status
	if status == 0 && f.body != nil {
		if status = http.StatusBadRequest; f.Class.Retry {
			status = http.StatusInternalServerError
		}
	}
	return quirk.Refusal{Status: status, Complaint: f.complaint, MaxOutput: maxOutput}
}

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
	f := Final("the service withheld the reply (%s); rephrase the request or change the model", summary(0, reason))
	f.Class.Refused = true
	return f
}

// WindowFull is the failure for a reply that ran into the end of the window.
func WindowFull() *Failure {
	f := Final("the reply ran into the end of the context window")
	f.Class.Overflow = true
	return f
}

// Garbled is the failure for a chunk that could not be decoded.
func Garbled(err error) *Failure { return Retry("the stream is garbled: %v", err) }

// complaint covers the error bodies of all the services.
type complaint struct {
	// Error, Message and Detail may each be text, an object or a list.
	Error    json.RawMessage `json:"error"`
	Message  json.RawMessage `json:"message"`
	Detail   json.RawMessage `json:"detail"`
	Code     json.RawMessage `json:"code"`
	Type     string          `json:"type"`
	Param    string          `json:"param"`
	Context  int             `json:"n_ctx"`
	Metadata struct {
		Raw string `json:"raw"`
	} `json:"metadata"`
	Details []struct {
		RetryDelay string `json:"retryDelay"`
	} `json:"details"`
	// Where and Fault are those of a server that validates with Pydantic.
	Where []any  `json:"loc"`
	Fault string `json:"msg"`

	text string
}

// readComplaint digs out the innermost error. Ollama, for one, wraps its
// runner's JSON in a string.
func readComplaint(body []byte, depth int) (c complaint) {
	const deepest = 6
	body = bytes.TrimSpace(body)
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var text string
	if json.Unmarshal(body, &text) == nil {
		body = []byte(text)
	}
	_ = json.Unmarshal(body, &c) // a field of another type leaves the rest usable
	switch {
	case depth == deepest:
		c.text = string(body)
		return c
	case IsSet(c.Error) && (!IsSet(c.Message) || c.Error[0] == '{'):
		return readComplaint(c.Error, depth+1)
	case IsSet(c.Message):
		c.text = readComplaint(c.Message, depth+1).text
	case IsSet(c.Detail):
		c.text = readComplaint(c.Detail, depth+1).text
	case c.Fault != "":
		c.text = strings.TrimPrefix(fmt.Sprint(c.Where, " ", c.Fault), "[] ")
	default:
		c.text = string(body)
	}
	if c.Metadata.Raw != "" {
		c.text += ": " + readComplaint([]byte(c.Metadata.Raw), depth+1).text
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
	c := readComplaint(body, 0)
	message := strings.ToLower(c.text[:min(len(c.text), limits.ComplaintBytes)])
	f := &Failure{Status: status, body: append([]byte{}, body...), complaint: plainNumbers(strings.TrimSpace(message + " " + strings.ToLower(c.Param)))}
	f.Class.Message = summary(status, c.text)
	f.Class.RetryAfter = delay(header, c, message)
	if code, err := strconv.Atoi(string(c.Code)); status == 0 && err == nil && code >= 400 && code < 600 {
		status = code
	}
	all, kind := strings.ToLower(string(body)), strings.ToLower(c.Type+" "+string(c.Code))

	switch allowance := exceedsAllowance(f.complaint); {
	case status == http.StatusUnauthorized || mentions(all, "api_key_invalid", "invalid_api_key", "authentication_error"):
		f.Class.BadKey = true
	case mentions(all, "insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "spend_limit_reached",
		"organization_usage_limit_exceeded", "billing_error", "--jinja"):
		// These come as 429 and 500, but waiting does not mend them.
	case mentions(kind, "tool_use_failed", "output_parse_failed") || mentions(message, "tool call validation failed", "failed to call a function"):
		f.BadCall = true
	case mentions(kind, "content_filter", "content_policy", "invalid_prompt"):
		f.Class.Refused = true
	case allowance > 0:
		f.Class.Overflow, f.Class.Window, f.Class.RetryAfter = true, allowance, 0
	case status == http.StatusTooManyRequests || status == 0 && matches(kind+message, `rate.?limit`):
		f.Class.Retry = true
	case status == http.StatusPaymentRequired:
		f.Class.Retry = f.Class.RetryAfter > 0
	case isTooLarge(status, message):
		f.Class.TooLarge = true
	case status == http.StatusRequestEntityTooLarge || isOverflow(kind) || isOverflow(f.complaint) && f.aboutInput():
		f.Class.Overflow, f.Class.Window = true, cmp.Or(c.Context, statedWindow(f.complaint))
	case rejectsBlock(status, message):
		f.Class.BadBlock = true
	case status == 0:
		f.Class.Retry = !mentions(all, "invalid_request", "permission_error", "not_found_error", "policy")
	default:
		f.unexplained = true
		f.Class.Retry = status == http.StatusRequestTimeout || status == http.StatusConflict ||
			status >= 500 && status != http.StatusNotImplemented
	}
	return f
}

// rejectsBlock reports whether a complaint is about replayed reasoning or an image.
func rejectsBlock(status int, message string) bool {
	if mentions(message, "image input is not supported", "support image input") {
		return true // llama.cpp says so with a 500, OpenRouter with a 404
	}
	return (status == 0 || status == http.StatusBadRequest || status == http.StatusUnprocessableEntity) &&
		mentions(message, "signature", "thinking block", "`thinking`", "redacted_thinking", "encrypted", "of type 'reasoning'",
			"reasoning_content", "reasoning_details", "reasoning block", "continuation", "image")
}

func mentions(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(text, p) })
}

// delay is how long the server asked us to wait: in a header, in a field, or only
// in its message, as OpenAI does inside a stream.
func delay(header http.Header, c complaint, message string) time.Duration {
	value := header.Get("Retry-After")
	candidates := []string{header.Get("Retry-After-Ms") + "ms", value + "s"}
	if at, err := http.ParseTime(value); err == nil {
		candidates = append(candidates, time.Until(at).String())
	}
	for _, d := range c.Details {
		candidates = append(candidates, d.RetryDelay)
	}
	spelled := strings.NewReplacer(" ", "", "milliseconds", "ms", "seconds", "s", "second", "s", "secs", "s", "sec", "s",
		"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h").Replace(message)
	if match := regexp.MustCompile(`(?:again|retry|resets?|wait)(?:in|after|for)?((?:\d+(?:\.\d+)?(?:ms|h|m|s))+)`).FindStringSubmatch(spelled); match != nil {
		candidates = append(candidates, match[1])
	}
	for _, resource := range []string{"Tokens", "Requests"} {
		if header.Get("X-Ratelimit-Remaining-"+resource) == "0" {
			candidates = append(candidates, header.Get("X-Ratelimit-Reset-"+resource))
		}
	}
	for _, text := range candidates {
		if d, err := time.ParseDuration(text); err == nil && d > 0 {
			return d
		}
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
