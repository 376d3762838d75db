// Scans into user Scanners and named basic types.
package scanner_user

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type Word []string

func (w *Word) Scan(s fmt.ScanState, verb rune) error {
	t, err := s.Token(true, func(r rune) bool { return r > ' ' })
	*w = append(*w, string(verb)+":"+string(t))
	return err
}

type Age uint8
type Wrap struct{ Word }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var w Wrap
	var a Age
	n, err := fmt.Sscanf("ab 17 cd", "%x %o %s", &w, &a, &w.Word)
	p(n, err, w, a)
	n, err = fmt.Sscan("zz 300", &w, &a)
	p(n, err, w, a)
	_, err = fmt.Sscan("1", &struct{ Age }{})
	p(err)
	return out, nil
}
