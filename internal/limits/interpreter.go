package limits

// Bounds of the interpreter.
const (
	// InterpretedParams bounds a function's parameters and results, and a
	// closure's captured variables: package reflect makes no func type with
	// more than 128, and helpers add a few.
	InterpretedParams = 120

	// InterpretedBranches bounds the branches in one function: putting it in
	// SSA form takes time in proportion to their square.
	InterpretedBranches = 4000

	// InterpretedTypeDepth and InterpretedTypeText bound a type as it is spelled
	// out, which through aliases can be far longer than the source, or endless.
	InterpretedTypeDepth = 100
	InterpretedTypeText  = 1 << 20

	// InterpretedLiveValues is how many values may be live at once before
	// lowering stops looking for variables to share, which takes time in
	// proportion to its square.
	InterpretedLiveValues = 200

	// InterpretedInlining bounds the instructions inlined into one function. Yaegi
	// compiles each copy again for every call of the plugin.
	InterpretedInlining = 2000

	// InterpretedRecursion bounds the bytes that an inlined recursion saves, which
	// is millions of calls deep. Past it, the recursion is a stack overflow.
	InterpretedRecursion = 128 << 20
)
