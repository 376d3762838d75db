package stall

import (
	"crypto/sha256"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// signature stands for a call together with its result.
type signature [sha256.Size]byte

type logged struct {
	signature signature
	label     string
}

// callLog counts repeated calls in two ways: how often one came back with
// nothing new changed in between, and how often the latest calls form a cycle.
// The second catches changes that undo each other.
type callLog struct {
	recent []logged
	counts map[signature]int
	// repeated is how often the latest call has come back.
	repeated int
	// refused is set once the gate has refused a call in this turn.
	refused bool
}

// add logs a call. It returns how often that has now happened, a name for it,
// and whether the call changed something in a new way.
func (l *callLog) add(call llm.Call, res tools.Result) (repeats int, tried string, progress bool) {
	l.refused = l.refused || res.Refused
	if waitsOnJob(call, res) {
		return 0, "", false
	}
	entry := logged{sign(call, res), call.Name + " " + shorten(string(call.Arguments))}
	known := slices.ContainsFunc(l.recent, func(e logged) bool { return e.signature == entry.signature })
	if progress = res.Changed && !res.IsError && !known; progress || l.counts == nil {
		l.counts = map[signature]int{}
	}
	l.counts[entry.signature]++
	l.recent = append(l.recent, entry)
	if extra := len(l.recent) - limits.StallCycle*limits.StallStop; extra > 0 {
		l.recent = slices.Delete(l.recent, 0, extra)
	}

	repeats, tried = l.counts[entry.signature], entry.label
	if n, cycle := l.cycle(); n >= repeats && len(cycle) > 1 {
		labels := make([]string, len(cycle))
		for i, e := range cycle {
			labels[i] = e.label
		}
		repeats, tried = n, "The cycle "+strings.Join(labels, " → ")
	}
	l.repeated = repeats
	return repeats, tried, progress
}

// stuck reports whether the latest call was itself a repeat.
func (l *callLog) stuck() bool { return l.repeated > 1 }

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

// timings matches what test runners print of their own speed, which differs
// between runs that are otherwise the same.
var timings = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+\.\d+ ?m?s\b`) })

func sign(call llm.Call, res tools.Result) signature {
	args := []byte(call.Arguments)
	var value any
	if json.Unmarshal(args, &value) == nil {
		args, _ = json.Marshal(value) // one spelling, whatever the key order and spacing
	}
	content := res.Content
	if call.Name == ShellTool && res.IsError {
		content = timings().ReplaceAllString(content, "")
	}
	return sha256.Sum256([]byte(call.Name + "\x00" + string(args) + "\x00" + content))
}
