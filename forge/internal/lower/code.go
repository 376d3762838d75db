package lower

import (
	"fmt"
	"go/token"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/synth"
)

// code is a function's statements, over as many registers as they like. In
// text, register 7 is $7; no text of the author's is ever part of a statement.
type code struct {
	registers []register
	all       []*block
	block     *block // where statements go
	outside   bool   // new registers belong to the function around the body
}

type register struct {
	typ     synth.ID
	name    string // of its variable
	pinned  bool
	outside bool
}

// A block ends by going to next[0], or if it has a cond and that fails, next[1].
type block struct {
	statements []statement
	cond       string
	next       []*block
}

type statement struct {
	text   string
	writes []int
	reads  []int
	isMove bool
}

func (c *code) newRegister(r register) string {
	if c.outside {
		r.outside, r.pinned = true, true
	}
	c.registers = append(c.registers, r)
	return "$" + strconv.Itoa(len(c.registers)-1)
}

func (c *code) newBlock() *block {
	b := &block{}
	c.all = append(c.all, b)
	return b
}

// emit adds a statement that sets no register afresh.
func (c *code) emit(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	c.block.statements = append(c.block.statements, statement{text: text, reads: registersIn(text)})
}

// assign adds the statement "regs = expr", or just expr if there are no regs.
func (c *code) assign(regs []string, expr string) {
	c.compute(regs, assignment(regs, expr), expr)
	c.block.statements[len(c.block.statements)-1].isMove = len(regs) == 1 && isRegister(expr)
}

// compute adds a statement that sets regs from the registers in reads.
func (c *code) compute(regs []string, text, reads string) {
	s := statement{text: text, writes: registersIn(strings.Join(regs, " ")), reads: registersIn(reads)}
	c.block.statements = append(c.block.statements, s)
}

func assignment(regs []string, expr string) string {
	if len(regs) == 0 {
		return expr
	}
	return strings.Join(regs, ", ") + " = " + expr
}

func callText(fn string, args ...string) string { return fn + "(" + strings.Join(args, ", ") + ")" }

// replaceRegisters returns text with each register replaced by what name says.
func replaceRegisters(text string, name func(int) string) string {
	parts := strings.Split(text, "$")
	for i, part := range parts[1:] {
		rest := strings.TrimLeft(part, "0123456789")
		n, _ := strconv.Atoi(part[:len(part)-len(rest)])
		parts[i+1] = name(n) + rest
	}
	return strings.Join(parts, "")
}

func registersIn(text string) []int {
	var regs []int
	replaceRegisters(text, func(n int) string {
		regs = append(regs, n)
		return ""
	})
	return regs
}

func isRegister(text string) bool { return strings.TrimRight(text, "0123456789") == "$" }

func isSymbol(text string) bool { return token.IsIdentifier(text) }

// selector returns text.field, where text may be a pointer's target.
func selector(text, field string) string { return strings.TrimPrefix(text, "*") + "." + field }
