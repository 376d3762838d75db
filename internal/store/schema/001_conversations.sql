-- Times are Unix microseconds.

CREATE TABLE conversations (
	id        TEXT PRIMARY KEY NOT NULL,
	workspace TEXT NOT NULL,
	title     TEXT NOT NULL,
	model     TEXT NOT NULL,
	parent    TEXT NOT NULL,    -- the conversation that this one was forked from, or ''
	messages  INTEGER NOT NULL, -- the length of the transcript
	created   INTEGER NOT NULL,
	updated   INTEGER NOT NULL
);
CREATE INDEX conversations_recent ON conversations (workspace, updated);

CREATE TABLE messages (
	id           INTEGER PRIMARY KEY,
	conversation TEXT NOT NULL,
	role         TEXT NOT NULL,
	carried      INTEGER NOT NULL,
	time         INTEGER NOT NULL,
	body         TEXT NOT NULL -- JSON
);
CREATE INDEX messages_in_order ON messages (conversation);
CREATE INDEX messages_contexts ON messages (conversation) WHERE role = 'system';

CREATE TABLE state (
	conversation TEXT NOT NULL,
	key          TEXT NOT NULL,
	value        TEXT NOT NULL,
	PRIMARY KEY (conversation, key)
);

-- The index is filled when someone searches, so a step never pays for it.
-- Its rowids are those of messages.
CREATE VIRTUAL TABLE message_index USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2');
