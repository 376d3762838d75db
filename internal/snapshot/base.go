package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// The base is the latest copy of the workspace. A turn holds on to the base that
// it began with through hard links, so others may replace it meanwhile.
const (
	baseIndex = "base.index"
	basePack  = "base.pack"
)

// checkpoint brings the base up to date with what s finds, links it into a
// turn's folder and returns it.
func (h *History) checkpoint(ctx context.Context, s *scanner, turnDir string) (tree, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limits.UndoTreeTime, fmt.Errorf("%w (it takes over %s)", errOversize, limits.UndoTreeTime))
	defer cancel()
	var old tree
	var loading sync.WaitGroup
	loading.Go(func() { old = h.usableBase() })
	started := time.Now()
	now, err := s.scan(ctx)
	if loading.Wait(); err != nil {
		return nil, err
	}
	if old == nil {
		h.dropBase()
		h.pruneOthers()
	}
	p, err := openPack(filepath.Join(h.dir, basePack))
	if err != nil {
		return nil, err
	}
	changed, err := h.fill(ctx, now, old, p, started)
	if err = errors.Join(err, p.close()); err == nil && changed {
		err = replaceFile(filepath.Join(h.dir, baseIndex), encodeTree(now), false)
	}
	if err != nil {
		h.dropBase()
		return nil, err
	}
	return now, errors.Join(
		os.Link(filepath.Join(h.dir, baseIndex), filepath.Join(turnDir, baseIndex)),
		os.Link(filepath.Join(h.dir, basePack), filepath.Join(turnDir, basePack)))
}

// usableBase returns the stored base, or nil if that is damaged, lacks the extras, or
// has a pack in which much is no longer used.
func (h *History) usableBase() tree {
	old, err := readTree(filepath.Join(h.dir, baseIndex))
	info, statErr := os.Stat(filepath.Join(h.dir, basePack))
	if err != nil || statErr != nil {
		return nil
	}
	var live, end int64
	for _, e := range old {
		if e.Kind != opaque && !e.Extras.Known {
			return nil
		}
		live, end = live+e.Size, max(end, e.At+e.Size)
	}
	if end > info.Size() || info.Size() > live+live/2+limits.UndoFileBytes {
		return nil
	}
	return old
}

func (h *History) dropBase() {
	os.Remove(filepath.Join(h.dir, baseIndex))
	os.Remove(filepath.Join(h.dir, basePack))
}

// fill gives each entry of now its content, and reports whether now differs from old.
func (h *History) fill(ctx context.Context, now, old tree, p *pack, started time.Time) (changed bool, err error) {
	changed = old == nil || len(now) != len(old)
	for n, e := range now {
		was := old[n]
		if was != nil && was.Stamp == e.Stamp && was.Kind == e.Kind {
			e.state = was.state
			continue
		}
		if changed = true; e.Kind == opaque {
			continue
		}
		if ctx.Err() != nil {
			return true, context.Cause(ctx)
		}
		if e.state, err = saveScanned(h.abs(n), e.Length, p); err != nil {
			return true, err
		}
		if e.Kind != opaque && mayBeAfter(e.Changed, started) {
			e.Changed = 0 // no stamp matches this, so the file is read next time too
		}
	}
	return changed, nil
}

// saveScanned saves a file that the scan found. One that has since grown or gone is
// being changed by someone else, and counts as opaque.
func saveScanned(path string, length int64, p *pack) (state, error) {
	s, err := readState(path, length, p)
	if s.Kind == absent {
		s.Kind = opaque
	}
	return s, err
}

// mayBeAfter reports whether a file's timestamp, in nanoseconds, could be from after t.
// It allows for one tick of the file system's clock, within which a file can change
// again and keep its stamp.
func mayBeAfter(changed int64, t time.Time) bool {
	tick := 25 * time.Millisecond
	if changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return changed > t.Add(-tick).UnixNano()
}

// replaceFile replaces one of the history's own files atomically. The caller holds the
// lock. With durable, the data is synced to disk first.
func replaceFile(path string, data []byte, durable bool) error {
	f, err := os.OpenFile(path+".tmp", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil && durable {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err != nil {
		os.Remove(f.Name())
		return err
	}
	return os.Rename(f.Name(), path)
}
