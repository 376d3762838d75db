package lower

import (
	"fmt"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"
)

func (f *function) writeMemory(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.Alloc:
		f.alloc(instr)
	case *ssa.Store:
		f.noteStore(instr)
		place := f.place(instr.Addr)
		if !isBlankField(instr.Addr) {
			f.store(place, f.value(instr.Val))
		}
	case *ssa.FieldAddr:
		f.fieldAddress(instr)
	case *ssa.Field:
		f.read(instr, selector(f.nonSymbol(instr.X), f.fieldName(instr.X.Type(), instr.Field)))
	case *ssa.IndexAddr:
		f.indexAddress(instr)
	case *ssa.Index:
		f.index(instr)
	case *ssa.Slice:
		f.slice(instr)
	case *ssa.MakeSlice:
		f.makeSlice(instr, f.asInt(instr.Len), f.asInt(instr.Cap), instr.Len, instr.Cap)
	case *ssa.MakeMap:
		f.set(instr, "make(%s)", f.viewName(instr.Type()))
	case *ssa.MakeChan:
		size := f.asInt(instr.Size)
		f.checkSign(instr.Size, size, f.siteCall("BadChan", size))
		f.set(instr, "make(%s, %s)", f.viewName(instr.Type()), size)
	case *ssa.SliceToArrayPointer:
		helper := f.typedHelper("ToArray", append(f.viewsOf(stringType), f.anyParam()...), f.viewsOf(instr.Type()), elem(instr.Type()))
		f.set(instr, "%s(%q, %s)", helper, f.site, f.value(instr.X))
	case *ssa.Lookup:
		f.lookup(instr)
	case *ssa.MapUpdate:
		f.update(instr)
	default:
		return false
	}
	return true
}

func isBlankField(addr ssa.Value) bool {
	field, ok := addr.(*ssa.FieldAddr)
	return ok && elem(field.X.Type()).Underlying().(*types.Struct).Field(field.Field).Name() == "_"
}

func (f *function) alloc(instr *ssa.Alloc) {
	typ := elem(instr.Type())
	switch {
	case f.places[instr] != "" || f.texts[instr] != "": // a result, made outside the body
	case f.isMadeSlice(instr):
	case instr.Heap || isLarge(typ):
		f.operationOrAssign(OpNew, f.define(instr), callText("new", f.viewName(typ)))
	default:
		f.places[instr] = f.pinnedTemp(typ)
		if instr.Block().Index != 0 || f.instance != nil { // a function's first block runs once, and finds it zero
			f.store(f.places[instr], f.zero(typ))
		}
	}
}

// isMadeSlice reports whether v is the array of a make with a constant capacity.
func (f *function) isMadeSlice(v ssa.Value) bool {
	alloc, ok := v.(*ssa.Alloc)
	return ok && alloc.Comment == "makeslice" && !f.isVariable(alloc)
}

// place returns the variable that addr points to, in terms that stay valid.
func (f *function) place(addr ssa.Value) string {
	if place, ok := f.places[addr]; ok {
		return place
	}
	f.checkNil(addr)
	return "*" + f.operand(addr)
}

// indexable returns an array's place in a form that can be indexed. Given *p,
// Yaegi would set aside room for a whole array on each call.
func (f *function) indexable(place string, array types.Type) string {
	pointer, isTarget := strings.CutPrefix(place, "*")
	if isTarget && !isRegister(pointer) {
		return f.copyToTemp(pointer, types.NewPointer(array))
	}
	return pointer
}

func (f *function) fieldAddress(instr *ssa.FieldAddr) {
	if isLarge(elem(instr.Type())) {
		f.largeField(instr)
		return
	}
	f.places[instr] = selector(f.place(instr.X), f.fieldName(elem(instr.X.Type()), instr.Field))
}

// tryElementOperation writes the operation that finds x[index] and checks the index,
// if it can, and reports whether it did.
func (f *function) tryElementOperation(v, x, index ssa.Value) bool {
	// An unsigned index that overflows an int is reported in other words.
	if !f.block.inLoop || hasInfo(index.Type(), types.IsUnsigned) && sizes().Sizeof(index.Type()) == 8 {
		return false
	}
	var base string
	if is[*types.Pointer](x.Type()) {
		base = f.place(x)
	} else {
		base = f.operand(x)
	}
	if !isOperand(base) {
		return false
	}
	f.notePointerTo(base)
	return f.tryOperation(OpElement, f.define(v), base, f.asInt(index))
}

func (f *function) indexAddress(instr *ssa.IndexAddr) {
	if f.tryElementOperation(instr, instr.X, instr.Index) {
		return
	}
	if isLarge(elem(instr.Type())) {
		f.largeElement(instr)
		return
	}
	var base string
	if is[*types.Pointer](instr.X.Type()) {
		base = f.indexable(f.place(instr.X), elem(instr.X.Type()))
	} else {
		base = f.inRegister(instr.X)
	}
	f.places[instr] = base + "[" + f.checkIndex(instr.X, instr.Index) + "]"
}

func (f *function) index(instr *ssa.Index) {
	if hasInfo(instr.X.Type(), types.IsString) && f.tryElementOperation(instr, instr.X, instr.Index) {
		return
	}
	index := f.checkIndex(instr.X, instr.Index)
	if is[*types.Array](instr.X.Type()) {
		f.read(instr, f.indexable(f.nonSymbol(instr.X), instr.X.Type())+"["+index+"]")
	} else {
		f.read(instr, f.inRegister(instr.X)+"["+index+"]")
	}
}

func (f *function) slice(instr *ssa.Slice) {
	if f.isMadeSlice(instr.X) {
		f.makeSlice(instr, f.asInt(instr.High), f.length(instr.X), instr.High, nil)
		return
	}
	var base string
	if is[*types.Pointer](instr.X.Type()) {
		base = f.sliceable(instr.X)
	} else if base = f.inRegister(instr.X); f.trySliceOperation(instr, base) {
		return
	}
	f.set(instr, "%s[%s]", base, strings.Join(f.checkSlice(instr), ":"))
}

func (f *function) trySliceOperation(instr *ssa.Slice, base string) bool {
	if !f.block.inLoop {
		return false
	}
	args := []string{base, f.integer(0)}
	if instr.Low != nil {
		args[1] = f.asInt(instr.Low)
	}
	for _, bound := range []ssa.Value{instr.High, instr.Max} {
		if bound != nil {
			args = append(args, f.asInt(bound))
		}
	}
	return f.tryOperation(OpSlice, f.define(instr), args...)
}

func (f *function) makeSlice(v ssa.Value, length, capacity string, lengthValue, capValue ssa.Value) {
	fail := f.siteCall("BadMake", length, capacity)
	f.checkSign(lengthValue, length, fail)
	size := sizes().Sizeof(elem(v.Type()))
	if size > 0 {
		f.checkSize(lengthValue, length, size, f.tooLong(v, length))
	}
	if lengthValue != capValue {
		f.checkAtMost(length, capacity, fail)
		if size > 0 && capValue != nil {
			f.checkSize(capValue, capacity, size, fail)
		}
	}
	if isSymbol(length) && length != f.integer(0) {
		length = f.copyToTemp(length, intType) // or Yaegi might refuse to compile it
	}
	f.set(v, "make(%s, %s, %s)", f.viewName(v.Type()), length, capacity)
}

// maxAllocation is the most that the runtime will try to allocate.
const maxAllocation = 1 << 48

// checkSize calls fail if count elements of the given size cannot be allocated.
func (f *function) checkSize(count ssa.Value, text string, size int64, fail string) {
	if n, isConst := intConstant(count); !isConst || n > maxAllocation/size {
		f.checkAtMost(text, f.integer(maxAllocation/size), fail)
	}
}

// tooLong returns the failure of a make whose length is too great. In append(s,
// make(S, n)...) the compiler skips the make, so the panic is that s cannot grow.
func (f *function) tooLong(made ssa.Value, length string) string {
	if call, ok := onlyOne(f.uses[made]).(*ssa.Call); ok && isBuiltin(call, "append") && call.Call.Args[1] == made {
		return f.cannotGrow()
	}
	return f.siteCall("BadMake", length, length)
}

func (f *function) cannotGrow() string { return f.siteCall("Fault", `"growslice: len out of range"`) }

func (f *function) update(instr *ssa.MapUpdate) {
	m, key, value := f.inRegister(instr.Map), f.value(instr.Key), f.value(instr.Value)
	if !f.tryOperation(OpUpdate, nil, m, key, value) {
		f.checkNil(instr.Map)
		f.noteComparison(instr.Key.Type())
		f.emit("%s[%s] = %s", m, key, value)
	}
}

func (f *function) lookup(instr *ssa.Lookup) {
	f.checkKey(instr.X, instr.Index)
	m, key := f.inRegister(instr.X), f.value(instr.Index)
	entry, regs := fmt.Sprintf("%s[%s]", m, key), f.define(instr)
	if f.tryOperation(OpLookup, regs, m, key) {
		return
	}
	if !instr.CommaOk {
		f.assign(regs, entry)
		return
	}
	// Yaegi leaves the value as it was if the key is missing.
	if f.usesFirst(instr) {
		f.assign(regs[:1], f.zero(elem(instr.X.Type())))
		f.compute(regs, assignment(regs, entry), entry+" "+regs[0])
		return
	}
	f.compute(regs[1:], "_, "+regs[1]+" = "+entry, entry)
}
