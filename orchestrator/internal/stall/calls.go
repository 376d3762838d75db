package stall

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// signature stands for a call together with its result, or for an explanation.
type signature struct{ call, result [sha256.Size]byte }

type logged struct {
	signature signature
	label     string
}

// callLog counts repeated calls in two ways: how often one came back with
// nothing new in between, and how often the latest calls form a cycle. The
// second catches changes that undo each other.
type callLog struct {
	recent []logged
	// counts holds how often each call and explanation came since the last progress.
	counts map[signature]int
	// warned holds those that a reset was about, since the last progress.
	warned map[signature]bool
	// refused is set once the gate has refused a call in this turn.
	refused bool
}

// repeat is something that has happened a number of times.
type repeat struct {
	signature signature
	times     int
	what      string
}

// add logs a call, and returns how often it has now happened.
func (l *callLog) add(call llm.Call, res tools.Result) repeat {
	l.refused = l.refused || res.Refused
	if waitsOnJob(call, res) {
		return repeat{}
	}
	entry := logged{sign(call, res), call.Name + " " + shorten(string(call.Arguments))}
	if l.progress(entry.signature, call, res) {
		l.counts, l.warned = nil, nil
	}
	l.recent = append(l.recent, entry)
	if extra := len(l.recent) - limits.StallCycle*limits.StallStop; extra > 0 {
		l.recent = slices.Delete(l.recent, 0, extra)
	}

	times, tried := l.count(entry.signature), entry.label
	if n, cycle := l.cycle(); n >= times && len(cycle) > 1 {
		labels := make([]string, len(cycle))
		for i, e := range cycle {
			labels[i] = e.label
		}
		times, tried = n, "The cycle "+strings.Join(labels, " → ")
	}
	return repeat{entry.signature, times, fmt.Sprintf("%s gave the same result %d times with nothing changed.", tried, times)}
}

// progress reports whether a call changed something in a new way, or shows by a
// new result that something has changed. A command that fails may have edited
// first, as in "sed -i … && go test".
func (l *callLog) progress(s signature, call llm.Call, res tools.Result) bool {
	if slices.ContainsFunc(l.recent, func(e logged) bool { return e.signature == s }) {
		return false
	}
	return res.Changed && (!res.IsError || call.Name == ShellTool) ||
		slices.ContainsFunc(l.recent, func(e logged) bool { return e.signature.call == s.call })
}

func (l *callLog) count(s signature) int {
	if l.counts == nil {
		l.counts, l.warned = map[signature]int{}, map[signature]bool{}
	}
	l.counts[s]++
	return l.counts[s]
}

// warn notes a reset. It stands for all that is repeating, so that a cycle gets
// one reset and not one for each of its calls.
func (l *callLog) warn(about signature) {
	for s, n := range l.counts {
		l.warned[s] = l.warned[s] || n > 1
	}
	l.warned[about] = true
}

// cycle finds the sequence that the log ends with most often in a row.
func (l *callLog) cycle() (times int, cycle []logged) {
	end := len(l.recent)
	for period := 1; period <= limits.StallCycle && 2*period <= end; period++ {
		span := period
		for span < end && l.recent[end-span-1].signature == l.recent[end-span-1+period].signature {
			span++
		}
		if n := span / period; n > max(times, 1) {
			times, cycle = n, l.recent[end-period:]
		}
	}
	return times, cycle
}

func waitsOnJob(call llm.Call, res tools.Result) bool {
	return call.Name == "job" && !res.IsError && strings.Contains(res.Content, "running")
}

// What differs between runs of a command that are otherwise the same: the file
// that holds a long output, a job's number, and what test runners say of their
// own speed. After a failure no time at all counts as news.
var (
	incidental = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\[… \d+ bytes left out;.*|\bas job \d+|(\t|\(|\bin )\d+\.\d+ ?m?s\b`)
	})
	timings = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+\.\d+ ?m?s\b`) })
)

func sign(call llm.Call, res tools.Result) signature {
	args := []byte(call.Arguments)
	var value any
	if json.Unmarshal(args, &value) == nil {
		args, _ = json.Marshal(value) // one spelling, whatever the key order and spacing
	}
	content := res.Content
	if call.Name == ShellTool {
		if content = incidental().ReplaceAllString(content, ""); res.IsError {
			content = timings().ReplaceAllString(content, "")
		}
	}
	return signature{sha256.Sum256([]byte(call.Name + "\x00" + string(args))), sha256.Sum256([]byte(content))}
}
