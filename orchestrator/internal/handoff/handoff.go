// Package handoff shortens a history that has outgrown the context window. Old
// tool output goes first; then a summary replaces older steps. The user's own
// words and the latest steps are carried verbatim.
package handoff

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/llm"
)

// Job is a history to shorten. Sizes are estimated tokens; see [Tokens].
type Job struct {
	Messages []llm.Message
	Window   int
	// Fixed is what the new context holds besides the messages.
	Fixed int
	// Forced asks for a summary even where less would do.
	Forced bool
	// Focus is what the user wants the summary to dwell on.
	Focus string
	// Ask sends a request to the model.
	Ask func(context.Context, llm.Request) (string, error)
}

// Result is what the new context starts with.
type Result struct {
	Carried []llm.Message
	Summary string
	// How tells the user what was done.
	How string
}

// Run shortens the history. It reports false, having asked no model, when that
// could not gain enough to be worth a new context.
func Run(ctx context.Context, job Job) (Result, bool) {
	// Shares of the room: a handoff aims at half, so that the next is far off.
	room := max(job.Window-job.Fixed, 0)
	target, forLatest, forUser, forSummary := room/2, room/5, room/5, min(room/8, 4000)

	before := Tokens(job.Messages...)
	worthIt := func(after int) bool { return after <= before*9/10 }
	cut := latestSteps(job.Messages, forLatest, job.Forced)
	old, latest := job.Messages[:cut], fitLatest(unsigned(job.Messages[cut:]), max(forLatest, target-forUser), room-forUser-forSummary)

	cleared := slices.Concat(clearOutput(unsigned(old)), latest)
	how := "old tool output was cleared"
	if Tokens(latest...) < Tokens(unsigned(job.Messages[cut:])...) {
		how = "the latest step was cut to fit, and any " + how
	}
	if size := Tokens(cleared...); !job.Forced && size <= target && worthIt(size) {
		return Result{Carried: cleared, How: how}, true
	}
	carried := slices.Concat(userWords(old, forUser, room-Tokens(latest...)-forSummary), latest)
	if size := Tokens(carried...); !worthIt(size + min(forSummary, Tokens(old...)/4)) {
		return Result{Carried: cleared, How: how}, worthIt(Tokens(cleared...))
	}

	res := Result{Carried: carried, How: "older history was summarised"}
	summary, err := summarise(ctx, job, old, forSummary)
	if err != nil {
		summary, res.How = facts(old, forSummary), fmt.Sprintf("the summary failed (%v), so a list of facts replaced older history", err)
	}
	res.Summary = "Summary of the earlier work:\n" + summary
	return res, true
}

// Tokens estimates the size of messages. It errs on the high side: code takes
// about 3.5 bytes a token, and each message and tool has some framing.
func Tokens(msgs ...llm.Message) int {
	const framing, image = 12, 1500
	total := 0
	for _, m := range msgs {
		size, parts := len(m.Text)+len(m.Note)+max(len(m.Reasoning), len(m.Replay)/4), 1+len(m.Calls)+len(m.Tools)
		for _, c := range m.Calls {
			size += len(c.ID) + len(c.Name) + len(c.Arguments)
		}
		for _, t := range m.Tools {
			size += len(t.Name) + len(t.Description) + len(t.Schema)
		}
		total += size*2/7 + parts*framing + len(m.Images)*image
	}
	return total
}

// bytesFor is the inverse of [Tokens] for plain text.
func bytesFor(tokens int) int { return max(tokens, 0) * 7 / 2 }

// latestSteps returns where the steps that are kept whole begin. It never
// parts a call from its result, and always keeps the last step.
func latestSteps(msgs []llm.Message, budget int, lastOnly bool) int {
	cut, size := len(msgs), 0
	for i, m := range slices.Backward(msgs) {
		if size += Tokens(m); m.Role == llm.Tool {
			continue
		}
		if cut < len(msgs) && (size > budget || lastOnly) && !isNote(msgs[cut]) {
			break
		}
		cut = i
	}
	return cut
}

func isNote(m llm.Message) bool { return m.Role == llm.User && m.Text == "" && len(m.Images) == 0 }

// unsigned drops replayed state, which services bind to the history before it.
func unsigned(msgs []llm.Message) []llm.Message {
	msgs = slices.Clone(msgs)
	for i := range msgs {
		msgs[i].Replay = nil
	}
	return msgs
}

func clearOutput(msgs []llm.Message) []llm.Message {
	for i, m := range msgs {
		if m.Role == llm.Tool && (len(m.Text) > shortestCut || len(m.Images) > 0) {
			msgs[i].Text, msgs[i].Images = "[old output cleared; call the tool again if you need it]", nil
		}
	}
	return msgs
}

// fitLatest cuts the results of the latest steps to the budget. What the model
// itself wrote, such as the text of a large file, is cut only if it passes most.
func fitLatest(msgs []llm.Message, budget, most int) []llm.Message {
	for size := bytesFor(budget); Tokens(fitOutput(slices.Clone(msgs), budget)...) > most && size >= shortestCut; size /= 2 {
		for i, m := range msgs {
			if m.Role != llm.Assistant {
				continue
			}
			msgs[i].Text, msgs[i].Reasoning, msgs[i].Calls = clip(m.Text, size), clip(m.Reasoning, size), slices.Clone(m.Calls)
			msgs[i].Note = clip(m.Note, size)
			for j, c := range m.Calls {
				msgs[i].Calls[j].Arguments = clipArguments(c.Arguments, size)
			}
		}
	}
	return fitOutput(msgs, budget)
}

// shortestCut is the size in bytes below which cutting gains nothing.
const shortestCut = 200

// clipArguments cuts each long value, and leaves an object that services accept.
func clipArguments(args json.RawMessage, size int) json.RawMessage {
	var fields map[string]json.RawMessage
	if len(args) <= size || json.Unmarshal(args, &fields) != nil {
		return args
	}
	for name, value := range fields {
		if text := string(value); len(text) > size {
			_ = json.Unmarshal(value, &text)                 // any other value is cut as its JSON
			fields[name], _ = json.Marshal(clip(text, size)) // a string always encodes
		}
	}
	args, _ = json.Marshal(fields) // they were just decoded
	return args
}

// fitOutput cuts the results in msgs evenly until all fit the budget.
func fitOutput(msgs []llm.Message, budget int) []llm.Message {
	results, others := 0, 0
	for _, m := range msgs {
		if m.Role == llm.Tool {
			results++
		} else {
			others += Tokens(m)
		}
	}
	if results == 0 || Tokens(msgs...) <= budget {
		return msgs
	}
	share := (budget - others) / results
	for i, m := range msgs {
		if m.Role == llm.Tool && Tokens(m) > share {
			msgs[i].Text, msgs[i].Images = clip(m.Text, max(bytesFor(share), shortestCut)), nil
		}
	}
	return msgs
}

// userWords keeps what the user wrote. Only when that passes the budget are the
// longest messages, which are mostly pastes, cut in the middle; the last is cut
// only if it passes most. Then the oldest but the first are left out.
func userWords(msgs []llm.Message, budget, most int) []llm.Message {
	var words []llm.Message
	for _, m := range msgs {
		if m.Role == llm.User && m.Text != "" {
			words = append(words, llm.Message{Role: llm.User, Text: m.Text})
		}
	}
	if len(words) == 0 {
		return nil
	}
	earlier, last := words[:len(words)-1], words[len(words)-1]
	last.Text = clip(last.Text, max(bytesFor(most-min(Tokens(earlier...), budget)), 400))
	for size := bytesFor(budget); Tokens(earlier...) > budget && size >= 400; size /= 2 {
		for i, m := range earlier {
			earlier[i].Text = clip(m.Text, size)
		}
	}
	drop := 0
	for over := Tokens(earlier...) - budget; over > 0 && 1+drop < len(earlier); drop++ {
		over -= Tokens(earlier[1+drop])
	}
	if drop > 0 {
		earlier = slices.Delete(earlier, 1, 1+drop)
	}
	return append(earlier, last)
}

// clip keeps the head and the tail of text, in about size bytes.
func clip(text string, size int) string {
	const marker = "\n[… cut to fit the context …]\n"
	if len(text) <= size {
		return text
	}
	keep := max(size-len(marker), 0)
	return strings.ToValidUTF8(text[:keep*2/3], "") + marker + strings.ToValidUTF8(text[len(text)-keep/3:], "")
}
