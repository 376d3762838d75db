// Parses command-line arguments for a deploy command.
package flag_parse

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

// Input is the tool's arguments.
type Input struct {
	// the argument list
	Args []string `json:"args"`
}

type labels map[string]string

func (l labels) String() string { return strings.Join(slices.Sorted(maps.Keys(l)), ",") }

func (l labels) Set(s string) error {
	k, v, ok := strings.Cut(s, "=")
	if !ok {
		return fmt.Errorf("bad label %q", s)
	}
	l[k] = v
	return nil
}

type Config struct {
	Verbose     bool
	N           *int
	Timeout     time.Duration
	Labels      labels
	Rest, Given []string
}

func Run(ctx context.Context, in Input) (Config, error) {
	c := Config{Labels: labels{}}
	fs := flag.NewFlagSet("deploy", flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	fs.BoolVar(&c.Verbose, "v", false, "verbose")
	c.N = fs.Int("n", 1, "replicas")
	fs.DurationVar(&c.Timeout, "timeout", time.Minute, "deadline")
	fs.Var(c.Labels, "label", "key=value")
	if err := fs.Parse(in.Args); err != nil {
		return c, err
	}
	fs.Visit(func(f *flag.Flag) { c.Given = append(c.Given, f.Name+":"+f.Value.String()) })
	c.Rest = fs.Args()
	return c, nil
}
