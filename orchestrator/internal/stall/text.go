package stall

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/mentask-go/mentask/llm"
)

var (
	promise = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\W*((ok|okay|now|next|first|then|so|alright|great|sure|good),? )*` +
			`(let me|let's|i'll|i will|i'm going to|i am going to|i'm now going to|i need to|i'm about to) ` +
			`((now|first|just|quickly|next|also|then|go ahead and|start by|begin by|proceed to|try to|go and) )*` +
			`(read|open|look|take a look|check|inspect|examin|explor|investigat|search|grep|find|list|run|re-?run|execut|test|verify|` +
			`fix|edit|updat|chang|modify|writ|rewrit|creat|add|remov|delet|renam|implement|apply|make|mak|refactor|build|install|call|use|forge|do (that|this|it)|start|begin|proceed|get started|` +
			`analy[sz]|review|view|see (what|if|whether|how|which)|dig|div(e|ing) |debug|trac(e|ing)|locat|scan|fetch|load|compil|replac|patch|insert|append|mov(e|ing)|` +
			`generat|set up|correct|adjust|convert|migrat|commit|save|continue (with|by)|work on|handl|take care of|go through|figure out|have a look)` +
			`|^\W*((ok|okay|now),? )*(runn|read|check|look|search|edit|updat|fix|writ|creat|apply|work)ing (the|it|on|that|this|at|for|them)( [\w./-]+){0,2} now\W*$`)
	})
	// filler may follow a promise without taking it back.
	filler = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\W*(please )?((just |give me )?(one|a) (moment|second|sec|minute)|hold on|hang on|stand by|wait|bear with me)(,? please)?\W*$`)
	})
	// A promise that waits for the user is an answer, not a stall.
	condition = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(if|once|when|whenever|after|as soon as|unless|until) (you|that's|they)\b|\b(next time|later|tomorrow|from now on|in (the )?future|going forward|make sure|your (go-ahead|approval|confirmation|word))\b`)
	})
	sentenceEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.!?:;…—]\s+|\n`) })
	testsPass   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(tests?|test suite|specs)( (all|now|still|are|is|have))* (pass|passes|passed|passing|green|succeed)\b`)
	})
	hedge = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(no|not|never|if|whether|should|once|until|when|sure|verify|confirm|check)\b|n't\b`)
	})
)

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func plain(text string) string { return strings.ReplaceAll(strings.ToLower(text), "’", "'") }

// announcement returns the last sentence of a reply if it promises work. Only
// the ending counts: a reply may say what it will do and then report it done.
func announcement(text string) string {
	const ending = 400 // bytes
	text = strings.TrimSpace(text)
	text = text[max(0, len(text)-ending):]
	sentences := sentenceEnd().Split(text, -1)
	last := sentences[len(sentences)-1]
	if len(sentences) > 1 && filler().MatchString(plain(last)) {
		last = sentences[len(sentences)-2]
	}
	if strings.Contains(text, "?") || !promise().MatchString(plain(last)) || condition().MatchString(plain(text)) {
		return ""
	}
	return last
}

// Unverified reports whether the last message says that tests pass although no
// command has succeeded since the last edit.
func Unverified(history []llm.Message) bool {
	if len(history) == 0 || !claimsPassing(history[len(history)-1].Text) {
		return false
	}
	for _, m := range slices.Backward(history) {
		if m.Role != llm.Tool || m.IsError {
			continue
		}
		switch m.Name {
		case ShellTool, "job", "delegate":
			return false
		case "edit_file", "write_file":
			return true
		}
	}
	return true
}

func claimsPassing(text string) bool {
	text = plain(text)
	if !strings.Contains(text, "test") && !strings.Contains(text, "spec") {
		return false
	}
	for _, sentence := range sentenceEnd().Split(text, -1) {
		if at := testsPass().FindStringIndex(sentence); at != nil && !hedge().MatchString(sentence[:at[0]]) {
			return true
		}
	}
	return false
}
