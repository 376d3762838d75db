-- Whose a conversation is. One with no row is the owner's. Rows outlive their
-- conversation, as its usage does.
CREATE TABLE conversation_principals (
	conversation TEXT PRIMARY KEY NOT NULL,
	principal    TEXT NOT NULL
) WITHOUT ROWID;
