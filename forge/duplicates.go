package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
)

// checkDuplicates returns the tools whose name and description resemble those of a new
// plugin. If one of them passes the new plugin's examples, it probably does the same
// job, and the plugin is refused once. That does not apply when the user forges it, or
// when the same conversation forged the other tool.
func (f *Forge) checkDuplicates(ctx context.Context, d *draft, call *tools.Call) (similar []string, err error) {
	if d.old.Source != nil || len(d.Extensions()) > 0 {
		return nil, nil
	}
	for _, tool := range f.similarTools(d) {
		author, _ := f.authors.Load(tool.Name)
		if !call.ByUser && author != call.Session && f.passesExamples(ctx, tool.Name, d.Cases) {
			if _, again := f.warnedOfDuplicate.LoadOrStore(d.Name, true); !again {
				return nil, fmt.Errorf("the tool %s exists already and passes these very examples: %q. Call it with call_tool, or extend it by forging under its name. If a second tool is really needed, send this call again", tool.Name, tool.Description)
			}
		}
		similar = append(similar, tool.Name)
	}
	return similar, nil
}

func (f *Forge) similarTools(d *draft) []tools.Tool {
	const threshold = 0.4 // of the words in either description, the share that is in both
	own, scores := keywords(d.Name+" "+d.Description), map[string]float64{}
	found := slices.DeleteFunc(f.opts.Registry.Tools(), func(t tools.Tool) bool {
		scores[t.Name] = overlap(own, keywords(t.Name+" "+t.Description))
		return t.Name == d.Name || scores[t.Name] < threshold
	})
	slices.SortStableFunc(found, func(a, b tools.Tool) int { return cmp.Compare(scores[b.Name], scores[a.Name]) })
	return found[:min(len(found), limits.PluginSimilarTools)]
}

// passesExamples reports whether the plugin called name passes cases. It runs only a
// plugin that can change nothing, since nobody asked to run it.
func (f *Forge) passesExamples(ctx context.Context, name string, cases []example.Example) bool {
	s := f.find(name)
	if s == nil || s.status != statusLoaded || !s.Spec.Allow.ReadOnly() || f.unconfined(s.Spec.Allow) != nil ||
		!slices.ContainsFunc(cases, func(e example.Example) bool { return e.Want != nil }) {
		return false
	}
	v, err := f.version(s)
	if err != nil {
		return false
	}
	results, err := f.runner.RunExamples(ctx, v, cases, engine.Call{Timeout: limits.PluginSimilarTimeout})
	return err == nil && !slices.ContainsFunc(results, func(t engine.ExampleResult) bool { return t.Mismatch != nil })
}

// keywords returns the sorted word stems of text, so that "counts" and "counting"
// match.
func keywords(text string) []string {
	const stem = 5
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 2 && !slices.Contains([]string{"the", "and", "for", "with", "that", "its", "from", "each", "returns"}, word) {
			word = strings.TrimSuffix(word, "s")
			words = append(words, word[:min(len(word), stem)])
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func overlap(a, b []string) float64 {
	shared := 0
	for _, word := range a {
		if _, ok := slices.BinarySearch(b, word); ok {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(a)+len(b)-shared))
}
