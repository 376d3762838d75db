package snapshot

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// comparison works out what a turn changed.
type comparison struct {
	*History
	record
	pack *pack
	// died is when the turn's agent was killed, if it was.
	died time.Time

	// before holds the states that were saved by name; they are in pack.
	before map[name]state
	// base and now are nil if the turn took no copy of the workspace.
	base, now tree
	basePack  *pack
	inodes    map[int64]bool // of the files in base; made when first needed
}

// finish turns the journal in dir into a record, or into nothing if no file changed.
func (h *History) finish(dir string, died time.Time) error {
	if _, err := os.Stat(filepath.Join(dir, recordFile)); err != nil {
		c := &comparison{History: h, record: record{dir: dir}, died: died, before: map[name]state{}}
		if err := c.run(); err != nil {
			return err
		}
		if len(c.Changes)+len(c.Uncovered) == 0 {
			return h.discard(dir)
		}
		if err := c.record.save(false); err != nil {
			return err
		}
		if len(c.Changes) > 0 {
			h.dropRedo()
		}
	}
	for _, name := range []string{baseIndex, basePack, journalFile} {
		os.Remove(filepath.Join(dir, name))
	}
	h.pruneTurns()
	return nil
}

func (c *comparison) run() (err error) {
	events, err := readJournal(c.record.dir)
	if err != nil {
		return err
	}
	if c.pack, err = openPack(filepath.Join(c.record.dir, recordPack)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.pack.close()) }()
	names := c.replay(events)
	if c.base != nil {
		if c.basePack, err = openPack(filepath.Join(c.record.dir, basePack)); err != nil {
			return err
		}
		defer c.basePack.close()
		if err := c.rescan(names); err != nil {
			return err
		}
	}
	for _, n := range slices.Sorted(maps.Keys(names)) {
		if err := c.compare(n); err != nil {
			return err
		}
	}
	return nil
}

// replay reads the journal, and returns the paths that calls named.
func (c *comparison) replay(events []event) map[name]bool {
	names := map[name]bool{}
	for _, e := range events {
		switch {
		case e.Label != nil:
			c.Turns = []Label{*e.Label}
		case e.Tree:
			var err error
			if c.base, err = readTree(filepath.Join(c.record.dir, baseIndex)); err != nil {
				c.uncovered(".", "what commands changed: the copy of the workspace is damaged")
			}
		case e.NoTree:
			c.uncovered(".", "what commands changed: the workspace was not copied")
		case e.Path != "":
			names[e.Path] = true
			c.recall(e.Path, e.Before)
		}
	}
	for _, e := range events {
		if e.Named && e.Before.Kind != opaque {
			for _, n := range c.below(e.Path) {
				names[n] = true
				c.recall(n, state{})
			}
		}
	}
	return names
}

// recall keeps the earliest known state of a path.
func (c *comparison) recall(n name, s state) {
	if _, known := c.before[n]; !known && (c.base == nil || n.inGit() || !c.base.sees(n)) {
		c.before[n] = s
	}
}

// rescan adds the paths whose stamps differ from the base's.
func (c *comparison) rescan(names map[name]bool) (err error) {
	c.now, err = (&scanner{History: c.History, earlier: c.base}).scan(context.Background())
	if errors.Is(err, errOversize) {
		c.now, err = (&scanner{History: c.History, earlier: c.base, knownOnly: true}).scan(context.Background())
	}
	for n, e := range c.now {
		if was := c.base[n]; was == nil || was.Stamp != e.Stamp || was.Mode != e.Mode && was.Kind != opaque {
			names[n] = true
		}
	}
	for n := range c.base {
		if c.now[n] == nil && c.now.sees(n) {
			names[n] = true
		}
	}
	return err
}

func (c *comparison) compare(n name) error {
	before, named := c.before[n]
	was, now := c.base[n], c.now[n]
	if !named && was != nil {
		before = was.state
	}
	switch {
	case n.inGit():
		c.uncovered(".git", "undo never touches a repository")
		return nil
	case before.Kind == opaque || !named && before.Kind == absent && now != nil && now.Kind == opaque:
		c.uncovered(n, "git-ignored, too large or unreadable")
		return nil
	}
	after, err := c.look(n, nil)
	switch {
	case err != nil || after.same(before):
		return err
	case after.Kind == opaque || after.hasContent() && !named && c.pack.size > c.bounds.turnBytes:
		c.uncovered(n, "too large or unreadable")
		return nil
	case !named && before.Kind == absent && after.Kind == file && c.movedIn(n):
		c.uncovered(n, "moved in from a place that was not saved")
		return nil
	}
	if !named {
		if before, err = c.pack.copyFrom(c.basePack, before); errors.Is(err, errDamaged) {
			c.dropBase()
			c.uncovered(n, err.Error())
			return nil
		}
	}
	if err == nil {
		after, err = c.look(n, c.pack)
	}
	c.Changes = append(c.Changes, change{Path: n, Before: before, After: after, Ignored: !named && now != nil && now.ignored, Doubt: c.doubt(n, after)})
	return err
}

func (c *comparison) uncovered(n name, why string) {
	if u := (uncovered{n, why}); !slices.Contains(c.Uncovered[max(0, len(c.Uncovered)-2):], u) {
		c.Uncovered = append(c.Uncovered, u)
	}
}

// movedIn reports whether a file that seems new is older than the turn and is
// none of the saved ones. Removing it would destroy the only copy.
func (c *comparison) movedIn(n name) bool {
	now := c.now[n]
	// File systems stamp with a clock that lags by up to a tick.
	if now == nil || len(c.Turns) == 0 || unsettled(born(c.abs(n)).UnixNano(), c.Turns[0].Started) {
		return false
	}
	if c.inodes == nil {
		c.inodes = map[int64]bool{}
		for _, e := range c.base {
			c.inodes[e.Inode] = e.Kind == file
		}
	}
	return !c.inodes[now.Inode]
}

// doubt says why a change may not be the turn's own.
func (c *comparison) doubt(n name, after state) string {
	var st unix.Stat_t
	if c.died.IsZero() || !after.hasContent() || unix.Lstat(c.abs(n), &st) != nil || st.Ctim.Nano() <= c.died.UnixNano() {
		return ""
	}
	return "changed after the agent was killed"
}
