// Applies symbolic chmod clauses to a mode.
package chmod_symbolic

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// starting mode in octal
	Mode string `json:"mode"`
	// clauses such as u+x
	Clauses []string `json:"clauses"`
}

type Mode uint16

const (
	Exec Mode = 1 << iota
	Write
	Read
)

func (m Mode) Format(f fmt.State, verb rune) {
	if verb == 'o' {
		fmt.Fprintf(f, "%04o", uint16(m))
		return
	}
	for i, c := range "rwxrwxrwx" {
		if m&(0o400>>i) == 0 {
			c = '-'
		}
		fmt.Fprintf(f, "%c", c)
	}
}

var (
	who  = map[rune]Mode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777}
	what = map[rune]Mode{'r': Read, 'w': Write, 'x': Exec}
)

func Run(ctx context.Context, in Input) ([]string, error) {
	n, err := strconv.ParseUint(in.Mode, 8, 16)
	m := Mode(n)

	var out []string
	for _, c := range in.Clauses {
		i := strings.IndexAny(c, "+-=")

		var mask, perm Mode
		for _, r := range c[:i] {
			mask |= who[r]
		}
		for _, r := range c[i+1:] {
			perm |= what[r] * 0b001_001_001
		}
		switch c[i] {
		case '=':
			m &^= mask
			fallthrough
		case '+':
			m |= perm & mask
		case '-':
			m &= ^(perm & mask)
		}
		out = append(out, fmt.Sprintf("%o %[1]v", m))
	}
	return out, err
}
