package lower

import (
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/mentask-go/mentask/forge/internal/synth"
)

// code is a function's statements, which use any number of registers. In their text,
// register 7 is $7. No text from the plugin's source is ever part of a statement.
type code struct {
	program   *program
	registers []register
	all       []*block
	block     *block          // where statements go
	outside   bool            // new registers belong to the function around the body; see bodyWithDefers
	home      *ssa.BasicBlock // the home of new blocks
	nils      map[synth.ID]string
	hasSteps  bool
	bound     []string // the variables whose addresses the steps use

	// These are for inlining.
	inlined     int                         // how many instructions have been inlined
	closures    map[string]closure          // by register, or by the *register that holds one
	owner       *instance                   // the recursive function that new registers belong to
	jumpTargets map[*ssa.Function]*instance // the instances that owner can jump to
	jumps       []*jump
}

type register struct {
	typ     synth.ID
	name    string // of its variable
	pinned  bool   // it shares its variable with no other register
	outside bool
	owner   *instance

	hasFloat    bool
	isZero      bool // it is zero, except while a loop runs
	isPointedTo bool
}

// A block ends by going to next[0], or if it has a cond and that fails, next[1].
type block struct {
	statements []statement
	cond       string
	next       []*block
	inLoop     bool
	home       *ssa.BasicBlock // the block of the outermost function that it is part of
}

// withCondition returns the statements of b, and then its cond as one more.
func (b *block) withCondition() []statement {
	if b.cond == "" {
		return b.statements
	}
	return append(slices.Clip(b.statements), statement{text: b.cond, reads: registersIn(b.cond)})
}

type statement struct {
	text   string
	writes []int
	reads  []int
	op     *operation // if set, it takes the place of text

	isMove, isPure, isReturn bool
}

func (c *code) newRegister(r register) string {
	if c.outside {
		r.outside, r.pinned = true, true
	}
	r.owner = c.owner
	c.registers = append(c.registers, r)
	return registerText(len(c.registers) - 1)
}

func registerText(n int) string { return "$" + strconv.Itoa(n) }

// notePointerTo records that a pointer to place, or into it, is taken.
func (c *code) notePointerTo(place string) {
	if regs := registersIn(place); len(regs) > 0 && place[0] == '$' {
		r := &c.registers[regs[0]]
		r.isPointedTo = r.pinned && r.name == ""
	}
}

func (c *code) newBlock() *block {
	b := &block{home: c.home}
	c.all = append(c.all, b)
	return b
}

// newBlockHere returns a block that is in a loop if the current one is.
func (c *code) newBlockHere() *block {
	b := c.newBlock()
	b.inLoop = c.block.inLoop
	return b
}

func (c *code) last() *statement { return &c.block.statements[len(c.block.statements)-1] }

func (c *code) emitReturn(values []string) {
	c.emit("%s", strings.TrimSpace("return "+strings.Join(values, ", ")))
	c.last().isReturn = true
}

// store adds the statement "place = text".
func (c *code) store(place, text string) {
	c.emit("%s = %s", place, text)
	c.markAsMove(place, text)
}

// emit adds a statement that defines no register.
func (c *code) emit(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	c.block.statements = append(c.block.statements, statement{text: text, reads: registersIn(text)})
}

// assign adds the statement "regs = expr", or just expr if there are no regs.
func (c *code) assign(regs []string, expr string) {
	c.compute(regs, assignment(regs, expr), expr)
	if len(regs) == 1 {
		c.last().isMove = isRegister(expr)
		c.markAsMove(regs[0], expr)
	}
}

// compute adds a statement that sets regs from the registers in reads, and any pinned ones.
func (c *code) compute(regs []string, text, reads string) {
	s := statement{text: text, writes: registersIn(strings.Join(regs, " ")), reads: registersIn(reads)}
	for _, r := range registersIn(text) {
		if c.registers[r].pinned {
			s.reads = append(s.reads, r)
		}
	}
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
