-- Occurrences of work of one shape, as evidence that a tool would pay. Both
-- columns are digests: no command text is kept here.
CREATE TABLE shapes (
	workspace  TEXT NOT NULL,
	shape      TEXT NOT NULL,
	occurrence TEXT NOT NULL, -- '' marks a shape for which a tool has been suggested
	UNIQUE (workspace, shape, occurrence)
);
