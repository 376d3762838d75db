// Interprets a Brainfuck program.
package tape_machine

import (
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// the program
	Program string `json:"program"`
}

type Result struct {
	Output []int
	Tape   [6]uint8
	Steps  int
}

func jumps(p string) map[int]int {
	m := map[int]int{}

	var stack []int
	for i, c := range []byte(p) {
		if c == '[' {
			stack = append(stack, i)
		} else if c == ']' {
			var j int
			j, stack = stack[len(stack)-1], stack[:len(stack)-1]
			m[i], m[j] = j, i
		}
	}
	return m
}

func Run(_ context.Context, in Input) (r Result, err error) {
	jump, head := jumps(in.Program), 0
	for pc := 0; pc < len(in.Program); pc, r.Steps = pc+1, r.Steps+1 {
		switch cell := &r.Tape[head]; in.Program[pc] {
		case '>':
			head++
		case '<':
			head--
		case '+':
			*cell++
		case '-':
			*cell--
		case '.':
			r.Output = append(r.Output, int(*cell))
		case '[', ']':
			if (*cell == 0) == (in.Program[pc] == '[') {
				pc = jump[pc]
			}
		}
	}
	return
}
