package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/llm"
)

// Failure is a classified error from a service.
type Failure struct {
	Class llm.Error
	// Status is the HTTP status, or 0 for a failure inside a stream.
	Status int
	// BadCall reports that the model made a malformed call, which the service withheld.
	BadCall bool

	body []byte
	// errorText is the message and the parameter that it names, in lower case.
	errorText string
	// unexplained is set if the error is of no known kind.
	unexplained bool
}

func (f *Failure) Error() string { return f.Class.Message }

// Refusal describes the failure for [quirk.Diagnose]. maxOutput is the request's output
// limit. An error inside a stream is given the nearest HTTP status.
func (f *Failure) Refusal(maxOutput int) quirk.Refusal {
	status := f.Status
	if status == 0 && f.body != nil {
		if status = http.StatusBadRequest; f.Class.Retry {
			status = http.StatusInternalServerError
		}
	}
	return quirk.Refusal{Status: status, Message: f.errorText, MaxOutput: maxOutput}
}

// Retryable returns a failure after which the same request may succeed.
func Retryable(format string, args ...any) *Failure {
	return &Failure{Class: llm.Error{Message: fmt.Sprintf(format, args...), Retry: true}}
}

// Permanent returns a failure that the same request would meet again.
func Permanent(format string, args ...any) *Failure {
	return &Failure{Class: llm.Error{Message: fmt.Sprintf(format, args...)}}
}

// Filtered is the failure for a reply that the service would not give.
func Filtered(reason string) *Failure {
	f := Permanent("the service withheld the reply (%s); rephrase the request or change the model", summary(0, reason))
	f.Class.Refused = true
	return f
}

// WindowFull is the failure for a reply that ran into the end of the window.
func WindowFull() *Failure {
	f := Permanent("the reply ran into the end of the context window")
	f.Class.Overflow = true
	return f
}

// Garbled is the failure for a chunk that could not be decoded.
func Garbled(err error) *Failure { return Retryable("the stream is garbled: %v", err) }

// Classify turns an error body into a Failure. status is 0 for one found inside a
// stream.
func Classify(status int, header http.Header, body []byte) *Failure {
	c := parseErrorBody(body, 0)
	message := strings.ToLower(c.text[:min(len(c.text), limits.ErrorSearchBytes)])
	f := &Failure{Status: status, body: append([]byte{}, body...), errorText: removeDigitCommas(strings.TrimSpace(message + " " + strings.ToLower(c.Param)))}
	f.Class.Message = summary(status, c.text)
	f.Class.RetryAfter = retryDelay(header, c, message)
	if code, err := strconv.Atoi(string(c.Code)); status == 0 && err == nil && code >= 400 && code < 600 {
		status = code
	}
	all, kind := strings.ToLower(string(body)), strings.ToLower(c.Type+" "+string(c.Code))

	switch tokenRate := exceededTokenRate(f.errorText); {
	case status == http.StatusUnauthorized || containsAny(all, "api_key_invalid", "invalid_api_key", "authentication_error"):
		f.Class.BadKey = true
	case containsAny(all, "insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "spend_limit_reached",
		"organization_usage_limit_exceeded", "billing_error", "--jinja"):
		// These come as 429 and 500, but retrying does not help.
	case containsAny(kind, "tool_use_failed", "output_parse_failed") || containsAny(message, "tool call validation failed", "failed to call a function"):
		f.BadCall = true
	case containsAny(kind, "content_filter", "content_policy", "invalid_prompt"):
		f.Class.Refused = true
	case tokenRate > 0:
		f.Class.Overflow, f.Class.Window, f.Class.RetryAfter = true, tokenRate, 0
	case status == http.StatusTooManyRequests || status == 0 && matches(kind+message, `rate.?limit`):
		f.Class.Retry = true
	case status == http.StatusPaymentRequired:
		f.Class.Retry = f.Class.RetryAfter > 0
	case isTooLarge(status, message):
		f.Class.TooLarge = true
	case status == http.StatusRequestEntityTooLarge || isOverflow(kind) || isOverflow(f.errorText) && f.aboutInput():
		f.Class.Overflow, f.Class.Window = true, cmp.Or(c.Context, statedWindow(f.errorText))
	case rejectsBlock(status, message):
		f.Class.BadBlock = true
	case status == 0:
		f.Class.Retry = !containsAny(all, "invalid_request", "permission_error", "not_found_error", "policy")
	default:
		f.unexplained = true
		f.Class.Retry = status == http.StatusRequestTimeout || status == http.StatusConflict ||
			status >= 500 && status != http.StatusNotImplemented
	}
	return f
}

// rejectsBlock reports whether an error is about replayed reasoning or an image.
func rejectsBlock(status int, message string) bool {
	if containsAny(message, "image input is not supported", "support image input") {
		return true // llama.cpp says so with a 500, OpenRouter with a 404
	}
	return (status == 0 || status == http.StatusBadRequest || status == http.StatusUnprocessableEntity) &&
		containsAny(message, "signature", "thinking block", "`thinking`", "redacted_thinking", "encrypted", "of type 'reasoning'",
			"reasoning_content", "reasoning_details", "reasoning block", "continuation", "image")
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(text, p) })
}

// summary puts a message on one line, shortens it, and adds the status unless that is
// 0.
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
