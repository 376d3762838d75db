// Checks that io/fs finds the optional methods of a user file system.
package fs_optional

import (
	"context"
	"fmt"
	"io/fs"
	"testing/fstest"
)

type Input struct{ N int }

type Plain struct{ fs.FS }
type Fast struct{ Plain }

func (Fast) ReadFile(n string) ([]byte, error) { return []byte("fast " + n), nil }
func (Fast) Glob(string) ([]string, error)     { return []string{"globbed"}, nil }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	m := fstest.MapFS{"d/a": {Data: []byte("A")}, "d/b": {}}
	for _, f := range []fs.FS{Plain{m}, Fast{Plain{m}}, Plain{Fast{Plain{m}}}} {
		b, err := fs.ReadFile(f, "d/a")
		p(string(b), err)
		p(fs.Glob(f, "d/*"))
		s, _ := fs.Sub(f, "d")
		b, _ = fs.ReadFile(s, "a")
		p(string(b))
	}
	return out, nil
}
