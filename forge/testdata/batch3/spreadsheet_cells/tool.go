// Evaluates cells that sum other cells, detecting cycles.
package spreadsheet_cells

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// cell contents by reference
	Cells map[string]string `json:"cells"`
}

type CycleError struct{ Path []string }

func (e *CycleError) Error() string { return "cycle " + strings.Join(e.Path, ">") }

var ErrRef = errors.New("bad reference")

type sheet map[string]string

func (s sheet) value(ref string, trail ...string) (int, error) {
	if n, err := strconv.Atoi(ref); err == nil {
		return n, nil
	}
	if slices.Contains(trail, ref) {
		return 0, &CycleError{append(trail, ref)}
	}
	text, ok := s[ref]
	if !ok {
		return 0, fmt.Errorf("%w %q", ErrRef, ref)
	}
	total := 0
	for part := range strings.SplitSeq(strings.TrimPrefix(text, "="), "+") {
		v, err := s.value(part, append(trail, ref)...)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", ref, err)
		}
		total += v
	}
	return total, nil
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	out := map[string]any{}
	for ref := range in.Cells {
		var ce *CycleError
		switch v, err := sheet(in.Cells).value(ref); {
		case errors.As(err, &ce):
			out[ref] = ce
		case errors.Is(err, ErrRef):
			out[ref] = err.Error()
		default:
			out[ref] = v
		}
	}
	return out, nil
}
