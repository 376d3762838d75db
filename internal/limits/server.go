package limits

import "time"

// Bounds on the server.
const (
	// RequestBytes bounds the body of a request to the server.
	RequestBytes = 1 << 20
	// PromptBytes bounds the body of a prompt, which carries its pictures and files in
	// base64.
	PromptBytes = 24 << 20
	// AttachedTextBytes bounds a text file that goes into a prompt whole. A larger
	// one would fill a small model's window.
	AttachedTextBytes = 256 << 10
	// QueuedPrompts is how many prompts may wait for one conversation's turn to end.
	QueuedPrompts = 20
	// OpenConversations is how many the server keeps in memory. Past it, the one
	// that has been idle longest is closed, with its jobs.
	OpenConversations = 256
	// ServedConversations is how many conversations a listing has. Search finds older
	// ones.
	ServedConversations = 200

	// SignInFailures is how many wrong tokens one address may send before the server
	// stops checking its tokens.
	SignInFailures = 10
	// SignInWindow is how long failures count.
	SignInWindow = time.Minute
	// LinkTime is how long an unused sign-in link works.
	LinkTime = time.Hour
	// CookieTime is how long a browser stays signed in.
	CookieTime = 30 * 24 * time.Hour
	// PairingTime is how long a stranger's pairing code waits for the owner.
	PairingTime = time.Hour
	// PairingCodes is how many may wait, since anyone can write to a bot.
	PairingCodes = 50

	// StreamPulse is how often an idle event stream sends a comment, so that proxies
	// keep it open.
	StreamPulse = 15 * time.Second
	// StreamStall is how long a client may leave an event unread.
	StreamStall = time.Minute
	// RequestTime is how long a client may take to send a request, on a slow phone line.
	RequestTime = 5 * time.Minute
)

// Bounds on the Telegram bot. All but TelegramAttempts are Telegram's own.
const (
	// TelegramMessage is the longest message, in UTF-16 code units.
	TelegramMessage = 4096
	// TelegramFileBytes is the largest file that a bot can fetch. We send none larger.
	TelegramFileBytes = 20 << 20
	// TelegramPause is the least time between two edits of a chat's progress message.
	TelegramPause = time.Second
	// TelegramAttempts is how often a message is tried before it is given up.
	TelegramAttempts = 5
)

// Bounds on the web page.
const (
	// PageTurns is how many turns of a conversation the web page loads at once, so that
	// a long one opens as quickly as a short one.
	PageTurns = 25
	// PlottedTurns is how many of a plugin's latest turns its plot shows. More bars
	// would not fit a phone.
	PlottedTurns = 60
)
