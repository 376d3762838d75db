// Converts strings through named runes, bytes and invalid UTF-8.
package string_conversions

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type R rune
type B byte
type S string

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	bad := "a\xc3\x28\xed\xa0\x80世"
	p([]R(bad), []B(S("é")), S([]R{0x4e16, -1, 0xd800}), string([]B{104, 105}), S(R(0x110000)))
	b := []byte("abc")
	s := string(b)
	m := map[string]int{string(b): 1}
	b[0] = 'x'
	p(s, m, []byte("") == nil, []rune("") == nil, "abc"[1], fmt.Sprintf("%T", S("ab")[1:]), max(S("a"), "B"), `\n
`, "\101\x41\u0041", '\'')
	p(fmt.Sprintf("%s %v %x", []B("hi"), [2]B{1, 2}, [2]byte{1, 2}))
	return out, nil
}
