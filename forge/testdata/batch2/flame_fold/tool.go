// Totals self and inclusive samples from folded stacks.
package flame_fold

import (
	"context"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// folded stack lines
	Stacks []string `json:"stacks"`
}

type Frame struct {
	Name   string   `json:"name"`
	Self   int      `json:"self,omitempty"`
	Total  int      `json:"total"`
	Kids   []*Frame `json:"kids,omitempty"`
	Parent *Frame   `json:"-"`
}

func (f *Frame) child(name string) *Frame {
	for _, k := range f.Kids {
		if k.Name == name {
			return k
		}
	}
	k := &Frame{Name: name, Parent: f}
	f.Kids = append(f.Kids, k)
	return k
}

func Run(ctx context.Context, in Input) (Frame, error) {
	root := Frame{Name: "all"}
	for _, l := range in.Stacks {
		i := strings.LastIndexByte(l, ' ')
		n, err := strconv.Atoi(l[i+1:])
		if err != nil {
			return Frame{}, err
		}
		f := &root
		for name := range strings.SplitSeq(l[:i], ";") {
			f = f.child(name)
		}
		for f.Self += n; f != nil; f = f.Parent {
			f.Total += n
		}
	}
	return root, nil
}
