package limits

import "time"

const (
	// StoreBusy is how long a write waits for other agents' writes. Each takes
	// well under a millisecond, so only a stopped process is waited out.
	StoreBusy = 15 * time.Second
	// StoreFlush is how long tool counts gather in memory, so that counting
	// costs a step no write. A killed agent loses at most this much of them.
	StoreFlush = 2 * time.Second
	// StoreIndexBatch is how many messages one transaction adds to the search
	// index: few enough that running agents hardly wait for it.
	StoreIndexBatch = 200
	// StoreRebuildBytes is the largest database that is rebuilt after a delete.
	// Running agents wait meanwhile, so it must take far less than [StoreBusy].
	StoreRebuildBytes = 256 << 20
	// TitleRunes keeps a conversation's title to one line of a listing.
	TitleRunes = 80
)
