// Runs a small register machine program.
package register_vm

import (
	"context"
	"fmt"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// instructions of the form "op a b"
	Program []string `json:"program"`
}

type opcode uint8

const (
	opSet opcode = iota
	opMul
	opDec
	opJnz
	opOut
	numOps
)

var mnemonics = [...]string{opSet: "set", opMul: "mul", opDec: "dec", opJnz: "jnz", opOut: "out"}

func (o opcode) String() string { return mnemonics[o] }

type machine struct {
	Regs  [4]int32
	PC    int
	Out   []int32
	Trace string
}

var handlers = [numOps]func(m *machine, a, b int){
	opSet: func(m *machine, a, b int) { m.Regs[a] = int32(b) },
	opMul: func(m *machine, a, b int) { m.Regs[a] *= m.Regs[b] },
	opDec: func(m *machine, a, _ int) { m.Regs[a]-- },
	opJnz: func(m *machine, a, b int) {
		if m.Regs[a] != 0 {
			m.PC = b
		}
	},
	opOut: func(m *machine, a, _ int) { m.Out = append(m.Out, m.Regs[a]) },
}

func Run(ctx context.Context, in Input) (machine, error) {

	var m machine

	var ops []opcode
	for m.PC < len(in.Program) {
		var name string
		var a, b int
		if _, err := fmt.Sscan(in.Program[m.PC], &name, &a, &b); err != nil {
			return m, err
		}
		op := opcode(slices.Index(mnemonics[:], name))
		m.PC++
		handlers[op](&m, a, b)
		ops = append(ops, op)
	}
	m.Trace = fmt.Sprint(ops[:8])
	return m, nil
}
