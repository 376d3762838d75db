package lower

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/mentask-go/mentask/forge/internal/synth"
	"github.com/mentask-go/mentask/internal/limits"
)

// A function is one SSA function being written as statements.
type function struct {
	*program
	*code
	*usage
	fn     *ssa.Function
	origin *Func  // nil unless the author wrote the outermost function
	site   string // of the current instruction

	caller   *function // if fn is being inlined
	instance *instance // likewise

	ssaBlock  *ssa.BasicBlock
	inLoop    map[*ssa.BasicBlock]bool
	blocks    map[*ssa.BasicBlock]*block // where each begins
	tails     map[*ssa.BasicBlock]*block // where each ends, after the calls inlined in it
	texts     map[ssa.Value]string
	places    map[ssa.Value]string   // for an address, the variable that it is the address of
	tuples    map[ssa.Value][]string // for several results, a register each
	addresses map[takenAddress]string
	derived   map[ssa.Value]string             // the length of a slice or string, or the Tab of an interface
	asserted  map[*ssa.BasicBlock]*ssa.Extract // the value that a block is the first to need
	checked   map[check][]*ssa.BasicBlock

	defers  string // the register that holds the deferred calls
	claimed string // the register that holds what recover may recover
}

// A takenAddress is an address that a block has put in a register.
type takenAddress struct {
	of ssa.Value
	in *block
}

// usage is how a function's values are used, once its SSA form is simplified.
type usage struct {
	varargs     map[ssa.Value][]ssa.Value
	uses        map[ssa.Value][]ssa.Instruction
	memoryEpoch map[ssa.Instruction]int // equal for instructions with no write to memory between them
}

// newFunction prepares to write fn into c.
func (p *program) newFunction(fn *ssa.Function, c *code) *function {
	f := &function{
		program: p, code: c, usage: p.usages[fn], fn: fn, inLoop: findLoops(fn),
		blocks:    map[*ssa.BasicBlock]*block{},
		tails:     map[*ssa.BasicBlock]*block{},
		texts:     map[ssa.Value]string{},
		places:    map[ssa.Value]string{},
		tuples:    map[ssa.Value][]string{},
		addresses: map[takenAddress]string{},
		derived:   map[ssa.Value]string{},
		asserted:  map[*ssa.BasicBlock]*ssa.Extract{},
		checked:   map[check][]*ssa.BasicBlock{},
	}
	p.current = fn
	if f.usage == nil {
		f.usage = &usage{map[ssa.Value][]ssa.Value{}, map[ssa.Value][]ssa.Instruction{}, map[ssa.Instruction]int{}}
		p.usages[fn] = f.usage
		p.marks.removeMarks(fn)
		f.eliminateCommonSubexpressions()
		f.gatherVarargs()
		f.findUses()
	}
	return f
}

func (p *program) writeFunction(fn *ssa.Function) string {
	f := p.newFunction(fn, &code{program: p, nils: map[synth.ID]string{}, closures: map[string]closure{}})
	f.locate()
	sig := "(" + declare(f, "p", fn.Params) + ") " + resultList(each(members(fn.Signature.Results()), f.viewName))
	if len(fn.FreeVars) == 0 {
		return fmt.Sprintf("func %s%s {\n%s}\n", p.name(fn), sig, f.body())
	}
	// A closure is made by a function of its own, so that all it captures is
	// parameters, which never change.
	captured := declare(f, "c", fn.FreeVars)
	return fmt.Sprintf("func %s(%s) %s {\nreturn func%s {\n%s}\n}\n", p.name(fn), captured, p.viewName(fn.Signature), sig, f.body())
}

// locate notes where the author wrote the function, if the author did.
func (f *function) locate() {
	pos := f.fn.Pos()
	if f.fn == f.ssa.Package(f.plugin.pkg).Func("init") {
		pos = f.plugin.files[0].Package
	} else if isWrapper(f.fn) {
		return
	}
	if f.site = f.plugin.site(pos); f.site != "" {
		f.pos = pos
		f.origin = &Func{Site: f.site, Calls: map[string][]string{}}
		f.unit.Funcs[f.name(f.fn)] = f.origin
	}
}

// isWrapper reports whether fn only adapts a method's receiver.
func isWrapper(fn *ssa.Function) bool {
	return strings.HasPrefix(fn.Synthetic, "wrapper for") || strings.HasPrefix(fn.Synthetic, "thunk for") ||
		strings.HasPrefix(fn.Synthetic, "bound method")
}

func declare[V ssa.Value](f *function, prefix string, params []V) string {
	if len(params)+f.fn.Signature.Results().Len() > limits.InterpretedParams {
		f.refuse(fmt.Sprintf("a function has over %d parameters, results and captured variables", limits.InterpretedParams), "group them in a struct")
	}
	var list []string
	for i, param := range params {
		name := prefix + strconv.Itoa(i)
		f.texts[param] = f.newRegister(register{typ: f.view(param.Type()), name: name, pinned: true, hasFloat: firstFloat(param.Type()) != nil})
		list = append(list, name+" "+f.viewName(param.Type()))
	}
	return strings.Join(list, ", ")
}

func resultList(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func (f *function) body() string {
	if f.fn.Recover != nil {
		return f.bodyWithDefers()
	}
	if f.isRecursive(f.fn) && f.canInline(f.fn) {
		return f.finish(f.writeAsRecursion(), false)
	}
	runsOnce := f.fn.Synthetic == "package initializer" || f.unit.Entries[f.fn.Name()] != Entry{}
	return f.finish(f.writeBlocks(), !runsOnce)
}

// finish returns the text of the statements that have been written.
func (f *function) finish(entry *block, outline bool) string {
	f.linkJumps()
	f.dropUnread()
	if outline {
		f.outlineBranches()
	}
	f.assignVariables()
	return f.text(entry)
}

// writeBlocks writes the function's blocks, each after those that dominate it,
// and returns the first.
func (f *function) writeBlocks() *block {
	for _, b := range f.fn.Blocks {
		f.enterHome(b)
		f.blocks[b] = f.newBlock()
		f.blocks[b].inLoop = f.inLoop[b]
		for _, instr := range b.Instrs {
			if phi, ok := instr.(*ssa.Phi); ok {
				f.texts[phi] = f.temp(phi.Type())
			}
		}
	}
	entry := f.blocks[f.fn.Blocks[0]]
	f.block = entry
	f.claimOffer()
	for _, b := range f.fn.DomPreorder() {
		if b != f.fn.Recover {
			f.enterHome(b)
			f.block = f.blocks[b]
			f.writeBlock(b)
		}
	}
	return entry
}

func (f *function) enterHome(b *ssa.BasicBlock) {
	if f.instance == nil {
		f.home = b
	}
}

func (f *function) writeBlock(b *ssa.BasicBlock) {
	f.ssaBlock = b
	f.endLoop(b)
	f.unboxAsserted(b)
	for _, instr := range b.Instrs {
		f.tails[b] = f.block
		if site := f.plugin.site(instr.Pos()); site != "" && f.origin != nil {
			f.pos, f.site = instr.Pos(), site
		}
		switch instr.(type) {
		case *ssa.RunDefers, *ssa.Return:
			if f.defers != "" && !f.outside {
				f.emit("return")
				return
			}
		}
		if !f.writeMemory(instr) && !f.writeValue(instr) && !f.writeControl(instr) {
			panic(fmt.Sprintf("unexpected instruction %T", instr))
		}
	}
}

func (f *function) writeValue(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.BinOp:
		f.binary(instr)
	case *ssa.UnOp:
		f.unary(instr)
	case *ssa.Convert:
		f.convert(instr)
	case *ssa.ChangeType:
		f.texts[instr] = f.stabilize(f.changeType(f.value(instr.X), instr.X.Type(), instr.Type()), instr.Type())
	case *ssa.ChangeInterface:
		f.texts[instr] = f.changeInterface(f.value(instr.X), instr.X.Type(), instr.Type())
	case *ssa.MakeInterface:
		if len(f.uses[instr]) > 0 {
			f.texts[instr] = f.box(instr.X, instr.Type())
		}
	case *ssa.TypeAssert:
		f.assert(instr)
	case *ssa.Extract:
		f.texts[instr] = f.tuples[instr.Tuple][instr.Index]
	case *ssa.MakeClosure:
		f.makeClosure(instr)
	case *ssa.Call:
		f.call(instr)
	default:
		return false
	}
	return true
}
