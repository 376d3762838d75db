// Package textcall finds the tool calls that a small model writes as text.
//
// It would rather miss a call than run an example. A call must end the reply,
// and the words before it must not present it as an explanation. One in the
// middle of a reply never runs, but the model may be asked to make it again.
package textcall

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/mentask-go/mentask/llm"
)

const (
	// maxStarts keeps the search linear in a reply that is full of braces.
	maxStarts = 64
	// nearby is how many bytes on either side of a call are searched for words about it.
	nearby = 400
)

// Recover splits a reply into its prose and the calls that end it. The calls
// have no id. One that is plainly meant as a call but cannot run has a Problem,
// which asks the model to try again. With no calls, prose is text.
func Recover(text string, req llm.Request) (prose string, calls []llm.Call) {
	if len(req.Tools) == 0 {
		return text, nil
	}
	for _, start := range candidateStarts(text) {
		prose, tail := strings.TrimRightFunc(text[:start], unicode.IsSpace), strings.TrimSpace(text[start:])
		body, fenced := unfence(tail)
		calls, tagged := parse(body, req.Tools)
		if len(calls) == 0 {
			continue
		}
		undeclared := slices.ContainsFunc(calls, func(c llm.Call) bool { return c.Problem != "" })
		if undeclared && (!tagged || fenced) || !isIntended(prose, fenced) || copiedFromToolOutput(calls, req) {
			break
		}
		return prose, calls
	}
	return recoverMidReply(text, req)
}

const notLast = "Nothing ran: you wrote on after this call. Make the call again, then stop and wait for its result."

// recoverMidReply finds the first call after which the model kept writing, often to
// invent its result. The text after it is dropped, since it relies on a call that never
// ran.
func recoverMidReply(text string, req llm.Request) (prose string, calls []llm.Call) {
	for _, start := range candidateStarts(text) {
		prose, tail := strings.TrimRightFunc(text[:start], unicode.IsSpace), text[start:]
		body, fenced := unfence(tail)
		calls, rest := parseFirst(body, req.Tools)
		if len(calls) == 0 || schemaOf(req.Tools, calls[0].Name) == nil {
			continue
		}
		// A reply that opens with a fence may be a listing with its caption below.
		if fenced && prose == "" || !isIntended(prose, fenced) || explainsCall(rest) || copiedFromToolOutput(calls, req) {
			break
		}
		calls[0].Problem = notLast
		return prose, calls[:1]
	}
	return text, nil
}

// explainsCall reports whether the text after a call presents it as an example.
func explainsCall(after string) bool {
	return hasAnyPhrase(after[:min(len(after), nearby)], "example", "how", "would", "syntax", "format", "means", "you can", "you could")
}

// candidateStarts lists where a call could begin: outside code, at a tag anywhere, and
// at a fence or a bracket that opens a line or follows a sentence.
func candidateStarts(text string) []int {
	var found []int
	offset, inFence := 0, false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimLeft(line, " \t")
		indent := len(line) - len(trimmed)
		switch {
		case strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~"):
			if inFence = !inFence; inFence {
				found = append(found, offset+indent)
			}
		case !inFence && indent < 4 && !strings.HasPrefix(line, "\t") && !strings.HasPrefix(trimmed, ">"):
			if i := startInLine(trimmed); i >= 0 {
				found = append(found, offset+indent+i)
			}
		}
		offset += len(line)
	}
	if len(found) > maxStarts {
		// A long call starts early, and a call after a long answer starts late.
		found = slices.Delete(found, maxStarts/2, len(found)-maxStarts/2)
	}
	return found
}

func startInLine(line string) int {
	inCode := false
	for i := range len(line) {
		switch c := line[i]; {
		case c == '`':
			inCode = !inCode
		case inCode:
		case (c == '<' || c == '[') && opensTag(line[i:]):
			return i
		case c == '{' || c == '[':
			if before := strings.TrimRight(line[:i], " "); before == "" || strings.ContainsAny(before[len(before)-1:], ".:!") {
				return i
			}
		}
	}
	return -1
}

func unfence(text string) (body string, fenced bool) {
	if !strings.HasPrefix(text, "```") {
		return text, false
	}
	_, body, _ = strings.Cut(text, "\n")
	return strings.TrimSpace(strings.TrimSuffix(body, "```")), true
}

// isIntended reports whether the text before a call shows that the model means to run
// it. In a doubtful case, such as a code fence, the model must have said so.
func isIntended(prose string, fenced bool) bool {
	lead := strings.ToLower(prose[max(len(prose)-nearby, 0):])
	lead = strings.NewReplacer("’", "'", "i would like to", "i'll", "i'd like to", "i'll", "i’d like to", "i'll").Replace(lead)
	switch {
	case hasAnyPhrase(lead, "example", "examples", "for instance", "e.g.", "would", "you'd", "i'd", "like this", "like so", "syntax",
		"the format", "this format", "following format", "explain", "illustrate", "demonstrate", "show you", "hypothetical",
		"won't", "will not", "not going to", "do not run", "don't run"):
		return false
	case lead == "" || hasAnyPhrase(lead, "i'll", "i will", "let me", "let's", "i need to", "i'm going to", "i am going to"):
		return true
	}
	return !fenced && !hasAnyPhrase(lead, "could", "such as", "look like", "looks like", "you can", "you write", "you send", "you use",
		"how to", "how a", "how you", "says", "said", "contains", "never")
}

func hasAnyPhrase(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(p string) bool { return hasPhrase(text, p) })
}

// hasPhrase reports whether text holds phrase as whole words, and not as a part
// of a file's name.
func hasPhrase(text, phrase string) bool {
	for word := func(c byte) bool { return c == '_' || c == '/' || unicode.IsLetter(rune(c)) }; ; {
		before, after, ok := strings.Cut(text, phrase)
		if !ok {
			return false
		}
		extension := len(after) > 1 && after[0] == '.' && word(after[1])
		if (before == "" || !word(before[len(before)-1])) && (after == "" || !word(after[0])) && !extension {
			return true
		}
		text = after
	}
}

// copiedFromToolOutput reports whether one of the calls appears in a tool's output, in
// any of the known forms. A call that the model only repeats from a file must not run.
func copiedFromToolOutput(calls []llm.Call, req llm.Request) bool {
	for _, m := range req.Messages {
		if m.Role != llm.Tool {
			continue
		}
		for _, call := range calls {
			if strings.Contains(m.Text, call.Name) && containsCall(m.Text, call) {
				return true
			}
		}
	}
	return false
}

// containsCall reports whether text has the call's name marked up as a call, with all
// the words of its arguments nearby. Line numbers and layout do not matter.
func containsCall(text string, call llm.Call) bool {
	words := argumentWords(call.Arguments)
	reach := 2*len(call.Arguments) + 200
	for from, tries := 0, 0; tries < maxStarts; tries++ {
		i := strings.Index(text[from:], call.Name)
		if i < 0 {
			return false
		}
		i += from
		from = i + len(call.Name)
		before := strings.TrimRight(text[max(i-24, 0):i], "\\\"' \t:=")
		if !strings.HasSuffix(before, "name") && !strings.HasSuffix(before, "<function") && !strings.HasSuffix(before, "]") {
			continue
		}
		near := text[max(i-reach, 0):min(i+reach, len(text))]
		if !slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(near, w) }) {
			return true
		}
	}
	return true // output that names the tool this often is not to be trusted
}

func argumentWords(arguments json.RawMessage) []string {
	plain := strings.NewReplacer(`\n`, " ", `\t`, " ", `\r`, " ").Replace(string(arguments))
	return strings.FieldsFunc(plain, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
