package limits

import "time"

// The interactive terminal.
const (
	// BurstGap is the pause that tells a pressed key from a pasted one on a
	// terminal that does not mark pastes. Nobody types two keys this close.
	BurstGap = 20 * time.Millisecond
	// QuestionDelay passes before a question takes keys: about one reaction
	// time, so that a key already on its way cannot answer it.
	QuestionDelay = 300 * time.Millisecond
	// TypingPause is how long the keyboard must rest before a question takes it
	// from someone who is writing.
	TypingPause = time.Second
	// ThemeWait bounds the wait for the terminal to tell its background. The
	// editor works meanwhile.
	ThemeWait = 80 * time.Millisecond
	// SpinnerFrame is fast enough to look alive and slow enough to cost nothing.
	SpinnerFrame = 100 * time.Millisecond
	// ScreenBatch is how long events gather before the screen takes them: half
	// a frame. ScreenBacklog of them make the agent wait, which bounds both memory
	// and the time for which a key goes unread.
	ScreenBatch   = 8 * time.Millisecond
	ScreenBacklog = 512
	// LongTurn is how long a turn must last for its end to ring the bell: by then people
	// have looked away.
	LongTurn = 15 * time.Second

	// ProseColumns keeps paragraphs readable on a wide terminal.
	ProseColumns = 110
	// UnfinishedLineBytes is where a streaming line is printed without waiting
	// for its end, since each frame renders it again.
	UnfinishedLineBytes = 2000
	// CodeChunkLines of a code block are highlighted and printed together.
	CodeChunkLines = 8
	// CodeContextLines of earlier code are lexed again with a chunk, so that
	// long strings and comments keep their colour at a cost that stays linear.
	CodeContextLines = 48
	// HighlightBytes is the most that is highlighted at once. The lexers manage
	// about 300 kB a second, and the screen waits for them.
	HighlightBytes = 30_000
	// TableRows are laid out together. A longer table is printed in parts.
	TableRows = 100

	// TailLines of a call's output show under it.
	TailLines = 4
	// FailureLines show under a command that failed, whose last few seldom say why.
	FailureLines = 10
	// TailBytes of a running call's output are kept to draw its tail from.
	TailBytes = 4096
	// DiffLines of an edit are printed unasked: half a small screen.
	DiffLines = 14
	// SubjectLines of what is to be approved are printed at once. The rest is
	// one key away, so that one huge file cannot empty the scrollback.
	SubjectLines = 300
	// PromptRows of a prompt are echoed, so that a pasted log does not bury the
	// conversation.
	PromptRows = 30
	// Artifacts are kept for /artifacts. At ResultBytes each that is 10 MB.
	Artifacts = 200
	// ReplayMessages are shown when a conversation is resumed.
	ReplayMessages = 40

	// EditorRows of a draft, and MenuRows of a list, leave a 24-row terminal
	// room for the conversation.
	EditorRows = 10
	MenuRows   = 8
	// PromptHistory entries are kept, each of at most PromptHistoryBytes, so
	// that reading them never delays the start.
	PromptHistory      = 1000
	PromptHistoryBytes = 10_000
	// CompletionFiles are offered after "@": as many as can be ranked within a
	// frame.
	CompletionFiles = 50_000
	// Attachments are read for one prompt. At ResultBytes each, more would crowd
	// the context; the model can still read the others itself.
	Attachments = 8
	// ListedConversations are offered by /resume, which takes words to find others.
	ListedConversations = 100
	// UserCommand bounds a "!command". The user is watching, and has Esc.
	UserCommand = time.Hour
	// KeyTest bounds the request that tests a key. A local model may have to load.
	KeyTest = time.Minute
)
