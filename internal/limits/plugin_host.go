package limits

import "time"

// Bounds on what a plugin asks of the host, and on its Context and Search functions.
const (
	// PluginStoreBytes caps the keys and values of one plugin in one workspace. The
	// store is read whole by each call that uses it.
	PluginStoreBytes = 1 << 20
	// PluginAsks caps the host.Ask requests of one call, so that an endless loop costs a
	// bounded amount even with no cost limit.
	PluginAsks = 1000
	// PluginAttachments caps the files of one call, each of which a person is shown.
	PluginAttachments = 20
	// AttachmentName keeps the name of such a file within what file systems take.
	AttachmentName = 200
	// SeamTimeout is for a Context or Search that states no time limit. A person waits for both.
	SeamTimeout = 10 * time.Second
	// SeamContextBytes caps one plugin's standing text, which every request pays for.
	SeamContextBytes = 16 << 10
	// SeamHits caps what one plugin adds to a result of find_tools.
	SeamHits = 5
	// SeamHitRunes caps the length of each of those hits.
	SeamHitRunes = 2000
)
