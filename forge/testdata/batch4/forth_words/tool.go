// Runs a small Forth program with user-defined words.
package forth_words

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// the program
	Source string `json:"source"`
}

type forth struct {
	stack []int
	dict  map[string]func()
}

func (f *forth) push(vs ...int) { f.stack = append(f.stack, vs...) }

func (f *forth) pop() int {
	defer func() { f.stack = f.stack[:len(f.stack)-1] }()
	return f.stack[len(f.stack)-1]
}

func (f *forth) compile(toks []string) func() {

	var code []func()
	for i := 0; i < len(toks); i++ {
		if toks[i] == ":" {
			end := i + slices.Index(toks[i:], ";")
			f.dict[toks[i+1]] = f.compile(toks[i+2 : end])
			i = end
		} else if n, err := strconv.Atoi(toks[i]); err == nil {
			code = append(code, func() { f.push(n) })
		} else {
			code = append(code, f.dict[toks[i]])
		}
	}
	return func() {
		for _, op := range code {
			op()
		}
	}
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	f := new(forth)
	f.dict = map[string]func(){
		"+":    func() { f.push(f.pop() + f.pop()) },
		"-":    func() { f.push(-f.pop() + f.pop()) },
		"*":    func() { f.push(f.pop() * f.pop()) },
		"swap": func() { f.push(f.pop(), f.pop()) },
		"dup":  func() { v := f.pop(); f.push(v, v) },
	}
	f.compile(strings.Fields(in.Source))()
	return map[string]any{"stack": f.stack, "words": slices.Sorted(maps.Keys(f.dict))}, nil
}
