package acp

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
)

// diffContent turns a unified diff into the before and after of each hunk, which
// is what an editor draws. If path is not empty, it is the diff's one file.
func diffContent(unified, workspace, path string) []sdk.ToolCallContent {
	var all []sdk.ToolCallContent
	var oldName, file string
	for lines := strings.SplitAfter(unified, "\n"); len(lines) > 0; {
		line := strings.TrimSuffix(lines[0], "\n")
		switch lines = lines[1:]; {
		case strings.HasPrefix(line, "--- "):
			oldName = line[len("--- "):]
		case line == "+++ /dev/null":
			file = absolute(workspace, cmp.Or(path, strings.TrimPrefix(oldName, "a/")))
		case strings.HasPrefix(line, "+++ "):
			file = absolute(workspace, cmp.Or(path, strings.TrimPrefix(line[len("+++ "):], "b/")))
		case strings.HasPrefix(line, "@@ "):
			var before, after string
			before, after, lines = cutHunk(line, lines)
			if oldName == "/dev/null" {
				all = append(all, sdk.ToolDiffContent(file, after))
			} else {
				all = append(all, sdk.ToolDiffContent(file, after, before))
			}
		}
	}
	return all
}

// cutHunk takes one hunk off the start of lines. It relies on the header's counts, since
// a changed line can look like the header of a file.
func cutHunk(header string, lines []string) (before, after string, rest []string) {
	var old, updated strings.Builder
	ranges := append(strings.Fields(header), "", "")
	oldLeft, newLeft := lineCount(ranges[1]), lineCount(ranges[2])
	for len(lines) > 0 && lines[0] != "" && oldLeft+newLeft > 0 {
		mark, text := lines[0][0], lines[0][1:]
		if lines = lines[1:]; len(lines) > 0 && strings.HasPrefix(lines[0], `\`) {
			text, lines = strings.TrimSuffix(text, "\n"), lines[1:]
		}
		if mark != '+' {
			old.WriteString(text)
			oldLeft--
		}
		if mark != '-' {
			updated.WriteString(text)
			newLeft--
		}
	}
	return old.String(), updated.String(), lines
}

// lineCount reads a range such as -3,4. One without a count is one line.
func lineCount(span string) int {
	_, count, _ := strings.Cut(span, ",")
	if n, err := strconv.Atoi(count); err == nil {
		return n
	}
	return 1
}

func absolute(workspace, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(workspace, path)
}
