-- One row for each turn that a tool, a program or a command worked in.
CREATE TABLE jobs (
	id           INTEGER PRIMARY KEY AUTOINCREMENT, -- in handles, so never used again
	workspace    TEXT NOT NULL,
	principal    TEXT NOT NULL,
	conversation TEXT NOT NULL,
	started      INTEGER NOT NULL,
	ended        INTEGER NOT NULL,
	family       INTEGER NOT NULL, -- the first turn of the same job, or 0 if this is it
	prompt       TEXT NOT NULL,
	tool         TEXT NOT NULL,    -- the call that did the work
	input        TEXT NOT NULL,    -- JSON
	plugin       TEXT NOT NULL,    -- the plugin that makes the same call, or ''
	plugin_input TEXT NOT NULL,    -- JSON
	used         TEXT NOT NULL,    -- the plugin that the turn called, with or without success, or ''
	alone        INTEGER NOT NULL, -- nothing but reading went on beside the call
	teaches      INTEGER NOT NULL, -- a routine may be learnt from it
	routine      TEXT NOT NULL,    -- the template of the routine that answered, or ''
	good         INTEGER NOT NULL, -- it completed, and has not been undone
	tokens       INTEGER NOT NULL  -- less those spent on forging
);
CREATE INDEX jobs_of_conversation ON jobs (conversation);
CREATE INDEX jobs_of_plugin ON jobs (workspace, plugin) WHERE plugin <> '';

-- A term is a hash of a workspace, a principal and a word of a job's prompt.
CREATE TABLE job_terms (
	term INTEGER NOT NULL,
	job  INTEGER NOT NULL,
	PRIMARY KEY (term, job)
) WITHOUT ROWID;

CREATE TABLE plugin_records (
	workspace TEXT NOT NULL,
	plugin    TEXT NOT NULL,
	made      INTEGER NOT NULL, -- tokens spent on forging it, in all versions
	version   TEXT NOT NULL,    -- a digest of the files that the rest is about
	examples  INTEGER NOT NULL, -- how many passed
	runs      INTEGER NOT NULL,
	failures  INTEGER NOT NULL,
	PRIMARY KEY (workspace, plugin)
);
