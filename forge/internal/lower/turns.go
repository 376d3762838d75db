package lower

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A call from the library into Yaegi costs a frame, and a sort or a walk of a
// syntax tree makes very many. These functions call their second argument, which
// returns a bool, only before they return and with nothing deferred. So they can
// run as a coroutine that takes turns with a loop around the inlined callback.
func turnTaker(fn *ssa.Function) (helper string) {
	switch fn.String() {
	case "sort.Slice":
		return "SortSlice"
	case "sort.SliceStable":
		return "SortSliceStable"
	case "go/ast.Inspect":
		return "Inspect"
	}
	return ""
}

// takeTurns writes such a call as that loop, if it can, and reports whether it did.
func (f *function) takeTurns(call *ssa.CallCommon, library *ssa.Function) bool {
	helper := turnTaker(library)
	if helper == "" {
		return false
	}
	callback := f.knownCallee(call.Args[1])
	if callback.fn == nil || !f.canInline(callback.fn) {
		return false
	}
	f.checkLoaded(call.Args[1])
	f.withdraw(callback.fn)
	// The coroutine writes the callback's arguments to variables of their own.
	args, params := slices.Clone(callback.captured), f.viewsOf(call.Args[0].Type())
	start := []string{f.value(call.Args[0])}
	for _, param := range callback.fn.Params {
		reg := f.pinned(param.Type())
		f.notePointerTo(reg)
		args, start, params = append(args, reg), append(start, "&"+reg), append(params, f.view(types.NewPointer(param.Type())))
	}
	coroutine := f.called(wordType, f.typedHelper(helper, params, f.viewsOf(wordType)), start...)
	answer, done := f.copied(f.truth(false), boolType), f.newBlockHere()

	loop := f.newBlock()
	f.block.next, f.block, loop.looping = []*block{loop}, loop, true
	loop.cond = f.called(boolType, f.helper("Resume"), coroutine, answer)
	f.block = f.newBlockHere()
	loop.next = []*block{f.block, done}
	f.enter([]string{answer}, callback.fn, args)
	f.block.next, f.block = []*block{loop}, done
	return true
}
