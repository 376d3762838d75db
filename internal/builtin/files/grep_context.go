package files

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/mentask-go/mentask/internal/builtin/files/linematch"
)

// addContext reads a file again, and adds the lines around each match to found, as
// "path-N-text". Numbers are the line numbers of the matches, in order.
func (g *grepper) addContext(ctx context.Context, found fileMatches, numbers []int, file io.ReadSeeker) error {
	everyLine, err := linematch.Compile("^")
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return err
	}
	groups := make([][]string, len(numbers))
	next, lastShown := 0, 0 // next is the first match that the scan has not reached
	err = newScanner(everyLine).scan(ctx, file, func(number int, line []byte, _ int) bool {
		var group int
		switch {
		case next < len(numbers) && number == numbers[next]:
			group, next = next, next+1
		case next > 0 && number <= numbers[next-1]+g.context:
			group = next - 1
		case next == len(numbers):
			return false
		case number >= numbers[next]-g.context:
			group = next
		default:
			return true
		}
		if lastShown > 0 && number > lastShown+1 {
			groups[group] = append(groups[group], "--")
		}
		text := found.lines[group]
		if lastShown = number; number != numbers[group] {
			text = fmt.Sprintf("%s-%d-%s", quotePath(found.path), number, g.excerpt(line, 0))
		}
		groups[group] = append(groups[group], text)
		return true
	})
	for i, group := range groups[:next] {
		found.lines[i] = strings.Join(group, "\n")
	}
	return err
}
