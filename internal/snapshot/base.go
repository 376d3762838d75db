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

// usableBase is nil if the base is damaged, lacks the extras, or is mostly contents
// that are gone.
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
		if e.state, err = keep(h.abs(n), e.Length, p); err != nil {
			return true, err
		}
		if e.Kind != opaque && unsettled(e.Changed, started) {
			e.Changed = 0 // no stamp matches this, so the file is read next time too
		}
	}
	return changed, nil
}

// keep saves a file that the scan found. One that has grown since is being
// written by someone else.
func keep(path string, length int64, p *pack) (state, error) {
	s, content := open(path, length)
	if s.Kind == folder {
		return s, nil
	}
	if content == nil {
		return state{Kind: opaque}, nil
	}
	defer content.Close()
	var err error
	if s.blob, err = p.add(content, length); errors.Is(err, errUnreadable) {
		return state{Kind: opaque}, nil
	}
	return s, err
}

// unsettled reports whether a file could change again within the same tick of
// its file system's clock, and so keep its stamp.
func unsettled(changed int64, now time.Time) bool {
	tick := 25 * time.Millisecond
	if changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return changed > now.Add(-tick).UnixNano()
}

// replaceFile is for files of ours, under the lock.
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
