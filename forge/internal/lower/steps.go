package lower

import (
	"fmt"
	"go/constant"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/synth"
)

// Yaegi indexes, slices, appends, uses maps and calls compiled code through
// package reflect, which allocates for most of them. Inside a loop these are
// written as operations instead, which work on the variables in place. Each run
// of operations is one Step. Steps need the addresses of the function's
// variables, and taking those costs more than code that runs once would save.

// An operation is a statement that a Step carries out. Its operands are texts.
type operation struct {
	kind          OpKind
	site          string
	results, args []string
}

// isOperand reports whether text is a register or a symbol, what one of them
// points to, or a field of either.
func isOperand(text string) bool {
	parts := strings.Split(strings.TrimPrefix(text, "*"), ".")
	return (isRegister(parts[0]) || isSymbol(parts[0])) && !slices.ContainsFunc(parts[1:], func(field string) bool { return !token.IsIdentifier(field) })
}

// canUseOperation reports whether an operation on args can stand here.
func (c *code) canUseOperation(args ...string) bool {
	return c.block.inLoop && !slices.ContainsFunc(args, func(arg string) bool { return !isOperand(arg) })
}

// tryOperation adds an operation that sets regs, if it can, and reports whether it did.
func (f *function) tryOperation(kind OpKind, regs []string, args ...string) bool {
	if !f.canUseOperation(args...) {
		return false
	}
	f.compute(regs, "", strings.Join(args, " "))
	f.last().op = &operation{kind, f.site, regs, args}
	return true
}

// operationOrAssign adds the operation, or where it cannot, the statement "regs = expr".
func (f *function) operationOrAssign(kind OpKind, regs []string, expr string, args ...string) {
	if !f.tryOperation(kind, regs, args...) {
		f.assign(regs, expr)
	}
}

// markAsMove makes the last statement, which copies from to place, an operation if it
// can be one.
func (c *code) markAsMove(place, from string) {
	if c.canUseOperation(place, from) {
		c.last().op = &operation{kind: OpMove, results: []string{place}, args: []string{from}}
	}
}

func (c *code) followsOperation() bool { return len(c.block.statements) > 0 && c.last().op != nil }

// siteText returns the current site as an operand.
func (f *function) siteText() string { return f.constant(constant.MakeString(f.site), stringType) }

// stepVariables is the variable that holds the addresses of the others.
const stepVariables = "addresses"

// step returns the text of a run of statements that all have operations.
func (c *code) step(run []statement) string {
	if len(run) == 0 {
		return ""
	}
	p := c.program
	c.hasSteps = true
	// Yaegi lets its host carry out a conversion, and tells it only the two
	// types. So each Step is a conversion to a type of its own.
	step := Step{Type: p.add(synth.Spec{Kind: synth.Named, Text: "step.T" + strconv.Itoa(len(p.unit.Steps)), Elem: p.real(uintptrType)})}
	for _, s := range run {
		step.Ops = append(step.Ops, Op{Kind: s.op.kind, Site: s.op.site, Results: each(s.op.results, c.resolve), Args: each(s.op.args, c.resolve)})
	}
	p.unit.Steps = append(p.unit.Steps, step)
	return fmt.Sprintf("%s(%s)\n", p.typeName(step.Type), stepVariables)
}

// resolve turns an operand's text into an Operand.
func (c *code) resolve(text string) Operand {
	text, isTarget := strings.CutPrefix(text, "*")
	parts := strings.Split(text, ".")
	o := Operand{Target: isTarget, Fields: parts[1:]}
	if !isRegister(parts[0]) {
		o.Symbol = parts[0]
		return o
	}
	r := c.registers[registersIn(parts[0])[0]]
	if o.Type, o.Variable = r.typ, slices.Index(c.bound, r.name); o.Variable < 0 {
		o.Variable, c.bound = len(c.bound), append(c.bound, r.name)
	}
	return o
}

// bindAddresses returns the statement that takes the addresses which the steps need.
func (c *code) bindAddresses() string {
	if !c.hasSteps {
		return ""
	}
	addresses := each(c.bound, func(name string) string { return "&" + name })
	return stepVariables + " := " + callText(c.program.helper("Bind"), addresses...) + "\n"
}
