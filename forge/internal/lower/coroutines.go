package lower

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A call from the library into Yaegi costs a frame, and a sort or a walk of a
// syntax tree makes very many. So such a function runs as a coroutine, and the
// plugin runs a loop around the inlined callback.

// coroutineHelper returns the helper that starts fn as a coroutine, or "". These
// functions qualify because they call their second argument, which returns a bool,
// only before they return and with nothing deferred.
func coroutineHelper(fn *ssa.Function) (helper string) {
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

// callAsCoroutine writes such a call as that loop, if it can, and reports whether it did.
func (f *function) callAsCoroutine(call *ssa.CallCommon, library *ssa.Function) bool {
	helper := coroutineHelper(library)
	if helper == "" {
		return false
	}
	callback := f.knownCallee(call.Args[1])
	if callback.fn == nil || !f.canInline(callback.fn) {
		return false
	}
	f.checkLoaded(call.Args[1])
	f.withdrawOffer(callback.fn)
	// The coroutine writes the callback's arguments to variables of their own.
	args, params := slices.Clone(callback.captured), f.viewsOf(call.Args[0].Type())
	start := []string{f.value(call.Args[0])}
	for _, param := range callback.fn.Params {
		reg := f.pinnedTemp(param.Type())
		f.notePointerTo(reg)
		args, start, params = append(args, reg), append(start, "&"+reg), append(params, f.view(types.NewPointer(param.Type())))
	}
	coroutine := f.callToTemp(unsafePointerType, f.typedHelper(helper, params, f.viewsOf(unsafePointerType)), start...)
	answer, done := f.copyToTemp(f.boolean(false), boolType), f.newBlockHere()

	loop := f.newBlock()
	f.block.next, f.block, loop.inLoop = []*block{loop}, loop, true
	loop.cond = f.callToTemp(boolType, f.helper("Resume"), coroutine, answer)
	f.block = f.newBlockHere()
	loop.next = []*block{f.block, done}
	f.inlineBody([]string{answer}, callback.fn, args)
	f.block.next, f.block = []*block{loop}, done
	return true
}
