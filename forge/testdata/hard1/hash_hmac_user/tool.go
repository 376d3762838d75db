// Feeds HMAC a user hash and one that embeds a library hash.
package hash_hmac_user

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
)

type Input struct{ N int }

type Sum struct{ s byte }

func (h *Sum) Write(b []byte) (int, error) {
	for _, c := range b {
		h.s = h.s*31 + c
	}
	return len(b), nil
}
func (h *Sum) Sum(b []byte) []byte { return append(b, h.s) }
func (h *Sum) Reset()              { *h = Sum{} }
func (*Sum) Size() int             { return 1 }
func (*Sum) BlockSize() int        { return 4 }

type Wrapped struct{ hash.Hash }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	for _, f := range []func() hash.Hash{func() hash.Hash { return new(Sum) }, func() hash.Hash { return Wrapped{sha256.New()} }} {
		m := hmac.New(f, []byte("long key"))
		m.Reset()
		io.WriteString(m, "msg")
		p(fmt.Sprintf("%x", m.Sum(nil)), m.Size())
	}
	return out, nil
}
