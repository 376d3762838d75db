-- One row a request. Rows outlive their conversation: the money was spent.
CREATE TABLE usage (
	time         INTEGER NOT NULL,
	day          TEXT NOT NULL, -- in the time zone of the agent that asked
	conversation TEXT NOT NULL,
	workspace    TEXT NOT NULL,
	model        TEXT NOT NULL,
	input        INTEGER NOT NULL,
	cached       INTEGER NOT NULL,
	output       INTEGER NOT NULL,
	cost         REAL -- US dollars; NULL when the price is unknown
);
CREATE INDEX usage_of_conversation ON usage (conversation);

CREATE TABLE tool_counts (
	workspace TEXT NOT NULL,
	tool      TEXT NOT NULL,
	calls     INTEGER NOT NULL,
	failures  INTEGER NOT NULL,
	micros    INTEGER NOT NULL,
	last_used INTEGER NOT NULL,
	PRIMARY KEY (workspace, tool)
);
