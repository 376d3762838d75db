// Sends recursive types, interfaces and a GobEncoder through gob.
package gob_interfaces

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
)

type Input struct{ N int }

type Tree struct {
	Kids []*Tree
	V    fmt.Stringer
	hid  int
}
type Leaf struct{ n byte }

func (l Leaf) String() string             { return fmt.Sprintf("leaf%d", l.n) }
func (l Leaf) GobEncode() ([]byte, error) { return []byte{l.n + 1}, nil }
func (l *Leaf) GobDecode(b []byte) error  { l.n = b[0] * 2; return nil }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	gob.RegisterName("hard.leaf", Leaf{})
	var b bytes.Buffer
	p(gob.NewEncoder(&b).Encode(Tree{[]*Tree{{V: Leaf{1}}}, Leaf{4}, 9}))
	var t Tree
	err := gob.NewDecoder(&b).Decode(&t)
	p(err, t.V, t.Kids[0].V, t.hid)
	p(gob.NewEncoder(&b).Encode(struct{ a int }{}))
	return out, nil
}
