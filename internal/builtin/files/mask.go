package files

import (
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/vault"
)

// unmask puts back the secrets in text that a model copied from a scrubbed read
// of file, so that a rewrite does not replace a real key with its mask. Only
// whole, unchanged lines are restored: a secret never moves into a line of the
// model's making.
func (f *Files) unmask(file, text string) (string, error) {
	if !strings.Contains(text, vault.Mask) || f.opts.Scrub(file) == file {
		return text, nil
	}
	originals := map[string][]string{}
	for line := range strings.SplitSeq(file, "\n") {
		if shown := f.opts.Scrub(line); strings.Contains(shown, vault.Mask) {
			originals[shown] = append(originals[shown], line)
		}
	}
	lines, uses := strings.Split(text, "\n"), map[string]int{}
	for _, line := range lines {
		if strings.Contains(line, vault.Mask) {
			uses[line]++
		}
	}
	next := map[string]int{}
	for i, line := range lines {
		if uses[line] == 0 {
			continue
		}
		// Lines that look alike are told apart by their order, if all are there.
		if len(originals[line]) != uses[line] {
			return "", fmt.Errorf("%s in %q stands for a value that is hidden from you, and that would be lost. "+
				"Leave such lines as they are, or use edit_file on the text beside the mask", vault.Mask, line)
		}
		lines[i] = originals[line][next[line]]
		next[line]++
	}
	return strings.Join(lines, "\n"), nil
}

// maskWarning returns a warning if the model wrote a mask that unmask had no value
// for, as when it copies one to another file.
func (f *Files) maskWarning(c *change) string {
	if !f.masked.Load() || strings.Count(c.text, vault.Mask) <= strings.Count(c.doc.text, vault.Mask) {
		return ""
	}
	return " " + vault.Mask + " was written as it stands, not as the value that it hides; to copy that value, use a command."
}
