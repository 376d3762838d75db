// Parses flags into user Values with optional methods.
package flag_values

import (
	"context"
	"flag"
	"fmt"
	"strconv"
	"strings"
)

type Input struct{ N int }

type Count int

func (c *Count) String() string   { return strconv.Itoa(int(*c)) }
func (c *Count) Set(string) error { *c++; return nil }
func (c *Count) IsBoolFlag() bool { return true }
func (c *Count) Get() any         { return *c }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var b strings.Builder
	set := flag.NewFlagSet("x", flag.ContinueOnError)
	set.SetOutput(&b)
	v, w := Count(0), Count(in.N)
	set.Var(&v, "v", "verbosity")
	set.Var(&w, "wide", "a `width`")
	p(set.Parse([]string{"-v", "-v", "-wide", "rest"}))
	set.PrintDefaults()
	g := set.Lookup("v").Value.(flag.Getter).Get()
	p(v, w, set.Args(), b.String(), fmt.Sprintf("%T", g), set.Lookup("v").Value == flag.Value(&v))
	return out, nil
}
