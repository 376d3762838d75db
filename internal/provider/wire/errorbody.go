package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// errorBody has the fields of every service's error body.
type errorBody struct {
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
	// Location and Msg come from a server that validates with Pydantic.
	Location []any  `json:"loc"`
	Msg      string `json:"msg"`

	text string
}

// parseErrorBody returns the innermost error. Ollama, for one, wraps its runner's JSON
// in a string.
func parseErrorBody(body []byte, depth int) (c errorBody) {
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
		return parseErrorBody(c.Error, depth+1)
	case IsSet(c.Message):
		c.text = parseErrorBody(c.Message, depth+1).text
	case IsSet(c.Detail):
		c.text = parseErrorBody(c.Detail, depth+1).text
	case c.Msg != "":
		c.text = strings.TrimPrefix(fmt.Sprint(c.Location, " ", c.Msg), "[] ")
	default:
		c.text = string(body)
	}
	if c.Metadata.Raw != "" {
		c.text += ": " + parseErrorBody([]byte(c.Metadata.Raw), depth+1).text
	}
	return c
}

// IsSet reports whether a JSON field is present and not null, false or empty.
func IsSet(raw json.RawMessage) bool {
	switch string(raw) {
	case "", "null", `""`, "false", "{}", "[]":
		return false
	}
	return true
}

// retryDelay is how long the server asked us to wait: in a header, in a field, or only
// in its message, as OpenAI does inside a stream.
func retryDelay(header http.Header, c errorBody, message string) time.Duration {
	value := header.Get("Retry-After")
	candidates := []string{header.Get("Retry-After-Ms") + "ms", value + "s"}
	if at, err := http.ParseTime(value); err == nil {
		candidates = append(candidates, time.Until(at).String())
	}
	for _, d := range c.Details {
		candidates = append(candidates, d.RetryDelay)
	}
	compact := strings.NewReplacer(" ", "", "milliseconds", "ms", "seconds", "s", "second", "s", "secs", "s", "sec", "s",
		"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h").Replace(message)
	if match := regexp.MustCompile(`(?:again|retry|resets?|wait)(?:in|after|for)?((?:\d+(?:\.\d+)?(?:ms|h|m|s))+)`).FindStringSubmatch(compact); match != nil {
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
