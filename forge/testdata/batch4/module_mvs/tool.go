// Selects module versions by minimal version selection.
package module_mvs

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// the main module
	Root Module `json:"root"`
	// requirements of each module version
	Requires map[Module][]Module `json:"requires"`
}

type Version [3]int

type Module struct {
	Path string
	Version
}

func (v Version) Less(o Version) bool { return slices.Compare(v[:], o[:]) < 0 }

func (v Version) String() string { return fmt.Sprintf("v%d.%d.%d", v[0], v[1], v[2]) }

func (m *Module) UnmarshalText(b []byte) error {
	p, v, _ := strings.Cut(string(b), "@")
	m.Path = p
	_, err := fmt.Sscanf(v, "%d.%d.%d", &m.Version[0], &m.Version[1], &m.Version[2])
	return err
}

func Run(ctx context.Context, in Input) ([]string, error) {
	best, seen := map[string]Module{}, map[Module]bool{}
	for work := []Module{in.Root}; len(work) > 0; {
		m := work[0]
		work = work[1:]
		if seen[m] {
			continue
		}
		seen[m] = true
		if best[m.Path].Less(m.Version) {
			best[m.Path] = m
		}
		work = append(work, in.Requires[m]...)
	}

	var out []string
	for p, m := range best {
		out = append(out, fmt.Sprint(p, " ", m))
	}
	slices.Sort(out)
	return out, nil
}
