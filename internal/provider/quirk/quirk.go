// Package quirk lists the ways in which servers depart from the protocol that
// they claim to speak, and the errors that reveal each. The adapters only ask
// whether a quirk is set.
package quirk

import (
	"slices"
	"strconv"
	"strings"
)

// Quirk is one change to the form of a request. Its value is stored on disk.
type Quirk string

// The quirks, beside those of [Omit] and [OutputCap].
const (
	// EchoReasoning sends reasoning_content on every assistant message.
	EchoReasoning Quirk = "echo-reasoning"
	// BlankReasoning is EchoReasoning with a space in place of an empty value.
	BlankReasoning Quirk = "blank-reasoning"
	// Alternate lets no user message follow a tool's or another user message.
	Alternate Quirk = "alternate-roles"
	// ShortIDs makes call ids nine letters and digits.
	ShortIDs Quirk = "short-ids"
	// NamedResults names the tool in each result.
	NamedResults Quirk = "named-results"
	// NoSystemRole sends the system prompt as the start of the first user message.
	NoSystemRole Quirk = "no-system-role"
	// NoEmptyContent sends null or a placeholder in place of empty content.
	NoEmptyContent Quirk = "no-empty-content"
	// NoImages leaves pictures out.
	NoImages Quirk = "no-images"
	// SimpleSchemas writes out references and drops rare keywords.
	SimpleSchemas Quirk = "simple-schemas"

	// CompletionTokens and PlainTokens choose the name of the output limit.
	CompletionTokens Quirk = "max_completion_tokens"
	PlainTokens      Quirk = "max_tokens"
	// OwnOutputLimit sends an output limit only if the user set one. These
	// services default to the model's own, and count a stated one against the
	// rate limit.
	OwnOutputLimit Quirk = "own-output-limit"

	// AlwaysReasons asks for low effort in place of none.
	AlwaysReasons Quirk = "always-reasons"
	// EffortObject sends the effort as reasoning.effort.
	EffortObject Quirk = "effort-object"
	// ThinkingSwitch turns reasoning off with thinking.type.
	ThinkingSwitch Quirk = "thinking-switch"
	// CacheClaude marks requests for Claude models, which cache only when asked.
	CacheClaude Quirk = "cache-claude"

	// ChatOnly speaks Chat Completions in place of Responses.
	ChatOnly Quirk = "chat-only"
	// OldVersion asks for Anthropic's API version of 2023, with its key header.
	OldVersion Quirk = "old-version"
)

// Omit is the quirk that leaves out an optional field.
func Omit(field string) Quirk { return Quirk("omit:" + field) }

const capPrefix = "output-cap:"

// OutputCap is the quirk that asks for at most this many tokens.
func OutputCap(tokens int) Quirk { return Quirk(capPrefix + strconv.Itoa(tokens)) }

// Of returns what is known in advance of a built-in service.
func Of(service string) Set {
	return map[string]Set{
		"openai":     {OwnOutputLimit},
		"azure":      {OwnOutputLimit},
		"deepseek":   {EchoReasoning, ThinkingSwitch},
		"moonshot":   {BlankReasoning, ThinkingSwitch},
		"openrouter": {EffortObject, CacheClaude},
		"groq":       {CompletionTokens, OwnOutputLimit, Omit("reasoning_content")},
		"cerebras":   {CompletionTokens, OwnOutputLimit, Omit("reasoning_content")},
		"mistral":    {Alternate, ShortIDs, NamedResults, Omit("stream_options"), Omit("reasoning_content")},
	}[service]
}

// Set is the quirks of one model at one server. It is never changed in place.
type Set []Quirk

// Has reports whether q is in the set.
func (s Set) Has(q Quirk) bool { return slices.Contains(s, q) }

// With returns the set with q, and without what contradicts q.
func (s Set) With(q Quirk) Set {
	return append(slices.DeleteFunc(slices.Clone(s), func(old Quirk) bool { return old == q || contradicts(old, q) }), q)
}

// Contradicts reports whether adding q would remove another quirk.
func (s Set) Contradicts(q Quirk) bool {
	return slices.ContainsFunc(s, func(old Quirk) bool { return old != q && contradicts(old, q) })
}

func contradicts(a, b Quirk) bool {
	for _, choices := range []Set{{CompletionTokens, PlainTokens}, {EchoReasoning, BlankReasoning, Omit("reasoning_content")}} {
		if choices.Has(a) && choices.Has(b) {
			return true
		}
	}
	return strings.HasPrefix(string(a), capPrefix) && strings.HasPrefix(string(b), capPrefix)
}

// OutputCap is the most tokens that may be asked for, or 0.
func (s Set) OutputCap() int {
	for _, q := range s {
		if digits, ok := strings.CutPrefix(string(q), capPrefix); ok {
			tokens, _ := strconv.Atoi(digits) // a damaged cap is none
			return tokens
		}
	}
	return 0
}

// Drop clears the value of a field that the server refuses.
func Drop[T any](s Set, field string, value *T) {
	if s.Has(Omit(field)) {
		*value = *new(T)
	}
}
