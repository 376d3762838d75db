package limits

import "time"

// Bounds on undo.
const (
	// UndoTreeFiles and UndoTreeBytes are the size of workspace up to which undo
	// covers what commands change. That takes a copy of the tree, and a look at
	// every file once a turn. UndoTreeTime stops a first copy on a slow disk.
	UndoTreeFiles = 100_000
	UndoTreeBytes = 1 << 30
	UndoTreeTime  = 30 * time.Second
	// UndoSlowCopy is how long a copy may take before, with no watcher, every file
	// is looked at again for what was saved meanwhile.
	UndoSlowCopy = time.Second
	// UndoFileBytes is the largest file that is saved: larger ones are data or
	// build output. It is above [EditBytes], so every edit is covered.
	UndoFileBytes = 32 << 20
	// UndoIgnoredBytes is the same for a git-ignored file. It takes in local
	// settings and leaves out binaries and logs.
	UndoIgnoredBytes = 1 << 20
	// UndoTurns and UndoTurnBytes cap the turns that a workspace keeps. The
	// bytes also cap the new content that one turn saves.
	UndoTurns     = 100
	UndoTurnBytes = 512 << 20
	// UndoSmallBytes is the largest file that a turn still saves past
	// [UndoTurnBytes], up to twice that: bulky output must not crowd out source.
	UndoSmallBytes = 1 << 20
	// UndoRescuedFiles bounds what is saved, outside the workspace's copy, before
	// a command that names it deletes or moves it. Together those files are at most
	// [UndoFileBytes], so the command is not kept waiting.
	UndoRescuedFiles = 1000
	// UndoXattrBytes is the largest extended attribute that is saved, which is the
	// most that Linux stores.
	UndoXattrBytes = 64 << 10
	// UndoWatchShare divides the user's inotify watches: a turn takes at most a quarter.
	// With more folders it looks at every file at each call.
	UndoWatchShare = 4
	// UndoMovedFolders is how many folders may vanish at once before checking every file
	// is cheaper than searching for what they held.
	UndoMovedFolders = 16
	// UndoCallLogBytes is the size from which the log of running calls is emptied.
	UndoCallLogBytes = 64 << 10
	// UndoLeftoverAge is when a temporary file counts as abandoned although other
	// agents are at work. A write takes seconds at most.
	UndoLeftoverAge = time.Minute
	// UndoStoreBytes caps the snapshots of other workspaces when a new copy is
	// made, and UndoAge drops those of a workspace that is no longer used.
	UndoStoreBytes = 4 << 30
	UndoAge        = 30 * 24 * time.Hour
	// UndoHeartbeat is how often a running turn records a heartbeat. After a kill, the last
	// one separates the turn's changes from later ones.
	UndoHeartbeat = 100 * time.Millisecond
	// UndoWait is how long to wait for another agent's checkpoint.
	UndoWait = UndoTreeTime + 10*time.Second
	// UndoNamed is how many undone files the model is told by name.
	UndoNamed = 30
	// RewindTurns is how many turns of a conversation keep their start time,
	// which is rewritten at each turn. No context holds more.
	RewindTurns = 1000
	// UndoDiffBytes is the largest file that is shown as a diff or merged.
	UndoDiffBytes = 1 << 20
)
