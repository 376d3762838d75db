package limits

// Bounds on reading and searching files.
const (
	// PageLines and PageBytes bound one read. The bytes stay below
	// [ResultBytes], so that nothing is cut from a page that counts as read.
	PageLines = 2000
	PageBytes = 46_000
	// PageLineBytes is where a long line is cut, so that minified text cannot
	// use up a page.
	PageLineBytes = 2000
	// EditBytes is the largest file that is edited, which takes several copies
	// of it in memory. Larger ones are read and searched as streams.
	EditBytes = 16 << 20
	// ImageBytes is the largest picture that is read. It is scaled down when it is sent.
	ImageBytes = EditBytes
	// SniffBytes is how much of a file decides whether it is text, as in git.
	SniffBytes = 8000
	// RememberedBytes caps the text of earlier reads that is kept to show what
	// changed since. Past it a change is still noticed, but not shown.
	RememberedBytes = 4 << 20
	// RememberedSessions is how many conversations' reads are kept: those of an
	// agent, its delegates and an editor's tabs.
	RememberedSessions = 64
	// RecordedReads is how many files, the latest read, are stored with a
	// conversation. It keeps the record, written at each turn's end, near 300 kB.
	RecordedReads = 2000
	// NearestLines is how many lines of a file are shown when an edit finds no match.
	NearestLines = 12
	// ListEntries caps a listing or a glob: past it, a narrower question serves better.
	ListEntries = 500
	// SearchMatches caps a search, and SearchFileMatches the share of one file
	// among many.
	SearchMatches     = 200
	SearchFileMatches = 40
	// SearchContext caps the lines around a match, so that one match fits a page.
	SearchContext = 50
	// CellOutputBytes is how much of a notebook cell's output is shown, so that
	// some fifty cells fit a page.
	CellOutputBytes = 600
	// SearchLineBytes is how much of a matching line is shown, around the match.
	SearchLineBytes = 300
	// SearchLineWindow is how much of one line is held at a time. A longer one
	// is searched in windows that overlap by SearchOverlap.
	SearchLineWindow = 8 << 20
	SearchOverlap    = 16 << 10
	// SearchStates caps the automaton of one search worker, at 1 kB a state.
	SearchStates = 2000
	// IgnoreBytes caps one .gitignore; real ones have a few kB.
	IgnoreBytes = 1 << 20
	// WalkWorkers caps the folders read at once: more only contend in the kernel.
	WalkWorkers = 8
)
