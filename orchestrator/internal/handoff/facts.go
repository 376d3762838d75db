package handoff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/llm"
)

// facts is the summary that needs no model: what was changed and run, and what
// was said last.
func facts(old []llm.Message, size int) string {
	failed := map[string]bool{}
	for _, m := range old {
		failed[m.CallID] = m.IsError
	}
	var earlier, said string
	var changed, steps []string
	for _, m := range old {
		if _, summary, ok := strings.Cut(m.Note, "Summary of the earlier work:\n"); ok && m.Role == llm.User {
			earlier = strings.TrimPrefix(summary, "From before:\n")
		}
		if m.Role == llm.Assistant {
			said = cmp.Or(m.Text, said)
		}
		for _, c := range m.Calls {
			args, outcome := arguments(c), "ok"
			if failed[c.ID] {
				outcome = "failed"
			} else if (c.Name == "edit_file" || c.Name == "write_file") && !slices.Contains(changed, args.Path) {
				changed = append(changed, args.Path)
			}
			subject := cmp.Or(args.Command, args.Pattern, args.Path, args.Name)
			steps = append(steps, fmt.Sprintf("- %s %s: %s", c.Name, clip(subject, 160), outcome))
		}
	}

	quarter := max(bytesFor(size)/4, 150)
	var b strings.Builder
	section := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&b, "%s:\n%s\n", title, clip(text, quarter))
		}
	}
	section("From before", earlier)
	section("Files changed", strings.Join(changed, ", "))
	section("Calls made", strings.Join(steps, "\n"))
	section("Last said", said)
	return strings.TrimSpace(b.String())
}

// subjects are the arguments that say what a call was about.
type subjects struct{ Path, Command, Pattern, Name string }

func (s subjects) all() []string { return []string{s.Path, s.Command, s.Pattern, s.Name} }

func arguments(c llm.Call) subjects {
	var s subjects
	_ = json.Unmarshal(c.Arguments, &s) // a field of another type is simply left empty
	return s
}
