package recall

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/tools"
)

// Turn follows the events of one turn, to tell afterwards which call did its work.
// It is safe for concurrent use.
type Turn struct {
	workspace string
	registry  *tools.Registry
	prompt    string
	// values are the words of the prompt that may name a file or a value.
	values []string

	mu sync.Mutex
	// files holds the latest stamp of each value, taken as a path.
	files map[string]textfile.Stamp
	calls []*call
	// step is the cost of the latest request, until it is found to have forged.
	tokens, step int
	forging      map[string]int
	completed    bool
	steered      bool
}

type call struct {
	store.Call
	id, kind string
	plugin   bool
	// reads is set for a call that is known to change nothing.
	reads bool
	// wrote is set if a file that the prompt names changed while the call ran.
	succeeded, wrote bool
	// keptAs is the call of the plugin that this one was kept as.
	keptAs store.Call
}

// Follow starts to follow a turn.
func Follow(workspace string, registry *tools.Registry, prompt string) *Turn {
	t := &Turn{workspace: workspace, registry: registry, prompt: prompt, values: Values(prompt), files: map[string]textfile.Stamp{}, forging: map[string]int{}}
	t.filesChanged()
	return t
}

// Values returns the words of a prompt that look like a file's name or hold a digit.
func Values(prompt string) (values []string) {
	for field := range strings.FieldsSeq(clip(prompt, limits.RecallPromptBytes)) {
		word := strings.TrimLeft(strings.TrimRight(field, punctuation), punctuation[1:])
		if !isName(word) && (len(word) < 3 || !strings.ContainsAny(word, "0123456789")) {
			continue
		}
		if word = strings.TrimRight(word, "/"); word != "" && !slices.Contains(values, word) && len(values) < limits.RecallWatchedFiles {
			values = append(values, word)
		}
	}
	return values
}

func (t *Turn) filesChanged() (changed bool) {
	for _, value := range t.values {
		if filepath.IsLocal(value) {
			stamp := textfile.StampOf(filepath.Join(t.workspace, value))
			changed, t.files[value] = changed || stamp != t.files[value], stamp
		}
	}
	return changed
}

// Observe takes the next event of the turn.
func (t *Turn) Observe(e event.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case e.Type == event.Usage:
		t.step = e.Input + e.Output
		t.tokens += t.step
	case e.Parent != "":
	case e.Type == event.ToolCall:
		t.begin(e)
	case e.Type == event.ToolResult:
		if i := slices.IndexFunc(t.calls, func(c *call) bool { return c.id == e.ID }); i >= 0 {
			c := t.calls[i]
			c.id, c.succeeded = "", !e.IsError
			c.wrote = !c.reads && t.filesChanged()
		}
	case e.Type == event.Notice:
		t.steered = t.steered || e.Kind == "steer"
	case e.Type == event.Done:
		t.completed = e.Reason == "completed"
	}
}

func (t *Turn) begin(e event.Event) {
	tool, known := t.registry.Lookup(e.Name)
	c := &call{Call: store.Call{Tool: e.Name, Input: e.Arguments}, id: e.ID, kind: tool.Kind, plugin: tool.Layer == tools.Forged}
	args := argumentsOf(c.Call)
	switch {
	case e.Name == Command:
		parts, err := shell.Read(args.Command, t.workspace, "")
		c.reads = err == nil && onlyReads(parts)
	case c.kind == "forge" && args.Name != "":
		t.forging[args.Name] += t.step
		t.tokens, t.step = t.tokens-t.step, 0
	case known && tool.Layer == tools.Core:
		c.reads = tool.Parallel && c.kind != "delegate" || c.kind == "plan"
	}
	t.calls = append(t.calls, c)
}

// arguments are those of the core tools that this package looks at.
type arguments struct {
	Command, Source, Name, Path string
	Input                       json.RawMessage
	Background                  bool
}

func argumentsOf(c store.Call) (args arguments) {
	_ = json.Unmarshal(c.Input, &args) // an argument of another type is left empty
	return args
}

func onlyReads(parts []shell.Part) bool {
	return !slices.ContainsFunc(parts, func(p shell.Part) bool {
		return p.Kind == shell.Runs || slices.ContainsFunc(p.Paths, func(path shell.Path) bool {
			return (path.Use == shell.Written || path.Use == shell.Removed) && path.Name != "/dev/null"
		})
	})
}

// Last returns the latest command or program that succeeded.
func (t *Turn) Last() (store.Call, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range slices.Backward(t.calls) {
		if c.succeeded && (c.Tool == Command || c.Tool == Program) {
			return c.Call, true
		}
	}
	return store.Call{}, false
}

// Kept notes that a call, which may be one of this turn, was kept as a plugin.
func (t *Turn) Kept(original, plugin store.Call) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.calls {
		if c.Equal(original) {
			c.keptAs = plugin
		}
	}
}

// Forging returns the tokens of the requests that forged, by the plugin's name.
func (t *Turn) Forging() map[string]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.forging
}

// Job describes the turn once it has ended. It reports false if there is nothing
// to record: no plugin was called, and no one call did the work.
func (t *Turn) Job() (store.Job, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	job := store.Job{Prompt: t.prompt, Tokens: t.tokens}
	for _, c := range t.calls {
		if c.plugin {
			job.Used = c.Tool
		}
	}
	worker := t.worker()
	if worker == nil {
		return job, job.Used != ""
	}
	job.Call, job.Plugin, job.Good, job.Alone = worker.Call, worker.keptAs, t.completed, !t.steered
	if worker.plugin {
		job.Plugin = worker.Call
	}
	after, scripted := false, false
	for _, c := range t.calls {
		switch {
		case c == worker:
			after = true
		case c.reads || c.kind == "forge":
		case !c.succeeded:
			// A later try at the same tool that failed leaves the outcome in doubt.
			job.Good = job.Good && (!after || !c.plugin || c.Tool != worker.Tool)
		case c.kind == "edit" && (after || !t.writesScript(c, worker)):
			// The model worked by hand, as in any change to code.
			job.Good = false
		case c.plugin && c.Equal(worker.Call):
		case c.plugin || c.kind != "command" && c.kind != "program" && c.kind != "edit" || c.wrote && !worker.wrote:
			job.Alone = false
		default:
			// A script beside the worker was a draft of it, or a check.
			scripted = scripted || after || worker.plugin && len(t.forging) == 0
			job.Alone = job.Alone && (!c.wrote || t.mentions(worker) >= t.mentions(c))
		}
	}
	job.Teaches = job.Plugin.Tool != "" && job.Alone && !scripted
	return job, job.Good || job.Used != ""
}

// writesScript reports whether an edit is to a file that the worker then runs, and
// that this turn made.
func (t *Turn) writesScript(edit, worker *call) bool {
	path := argumentsOf(edit.Call).Path
	return strings.Contains(string(worker.Input), filepath.Base(path)) && slices.ContainsFunc(t.calls, func(c *call) bool {
		return c.Tool == "write_file" && argumentsOf(c.Call).Path == path
	})
}

// worker picks the call that did the work. That is the last to write a file that
// the prompt names. If none did, it is a plugin's, or else the one that holds the
// most values of the prompt; of equals, the last that does more than look.
func (t *Turn) worker() *call {
	rank := func(c *call) []int {
		if c.wrote {
			return []int{1}
		}
		args := argumentsOf(c.Call)
		const glance = 60 // bytes of a command that only looks, such as "head -3 a.csv"
		return []int{0, count(c.plugin || c.keptAs.Tool != ""), count(!c.reads || len(args.Command) > glance), t.mentions(c)}
	}
	var best *call
	for _, c := range t.calls {
		candidate := c.plugin || c.Tool == Program || c.Tool == Command && !argumentsOf(c.Call).Background && !IsGlance(c.Call, t.workspace)
		if c.succeeded && candidate && (best == nil || slices.Compare(rank(c), rank(best)) >= 0) {
			best = c
		}
	}
	return best
}

// IsGlance reports whether a call is a command that only shows files or their names.
// A turn that made no other call was done in the model's head.
func IsGlance(c store.Call, workspace string) bool {
	if c.Tool != Command {
		return false
	}
	parts, err := shell.Read(argumentsOf(c).Command, workspace, "")
	return err == nil && onlyReads(parts) && !slices.ContainsFunc(parts, func(p shell.Part) bool {
		program, _, _ := strings.Cut(p.Text, " ")
		return !slices.Contains([]string{"", "ls", "cat", "head", "tail", "cd", "pwd", "echo", "file"}, program)
	})
}

// mentions counts the values of the prompt that a call holds.
func (t *Turn) mentions(c *call) (n int) {
	for _, value := range t.values {
		n += count(strings.Contains(string(c.Input), value))
	}
	return n
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
