package snapshot

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// The base is the latest copy of the workspace. A turn holds on to the base that
// it began with through hard links, so others may replace it meanwhile.
const (
	baseIndex = "base.index"
	basePack  = "base.pack"
)

// checkpoint brings the base up to date and links it into a turn's folder.
func (h *History) checkpoint(ctx context.Context, turnDir string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limits.UndoTreeTime, fmt.Errorf("%w (it takes over %s)", errOversize, limits.UndoTreeTime))
	defer cancel()
	var old tree
	var loading sync.WaitGroup
	loading.Go(func() { old = h.usableBase() })
	started := time.Now()
	now, err := (&scanner{History: h}).scan(ctx)
	if loading.Wait(); err != nil {
		return err
	}
	if old == nil {
		h.dropBase()
		h.pruneOthers()
	}
	p, err := openPack(filepath.Join(h.dir, basePack))
	if err != nil {
		return err
	}
	changed, err := h.fill(ctx, now, old, p, started)
	if err = errors.Join(err, p.close()); err == nil && changed {
		err = replaceFile(filepath.Join(h.dir, baseIndex), encodeTree(now), false)
	}
	if err != nil {
		h.dropBase()
		return err
	}
	return errors.Join(
		os.Link(filepath.Join(h.dir, baseIndex), filepath.Join(turnDir, baseIndex)),
		os.Link(filepath.Join(h.dir, basePack), filepath.Join(turnDir, basePack)))
}

// usableBase is nil if the base is damaged, or is mostly contents that are gone.
func (h *History) usableBase() tree {
	old, err := readTree(filepath.Join(h.dir, baseIndex))
	info, statErr := os.Stat(filepath.Join(h.dir, basePack))
	if err != nil || statErr != nil {
		return nil
	}
	var live, end int64
	for _, e := range old {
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
			e.blob = was.blob
			continue
		}
		if changed = true; !e.hasContent() {
			continue
		}
		if ctx.Err() != nil {
			return true, context.Cause(ctx)
		}
		if e.state, err = keep(h.abs(n), e.Length, p); err != nil {
			return true, err
		}
		if e.hasContent() && unsettled(e.Changed, started) {
			e.Changed = 0 // no stamp matches this, so the file is read next time too
		}
	}
	return changed, nil
}

// keep saves a file that the scan found. One that has grown since is being
// written by someone else.
func keep(path string, length int64, p *pack) (state, error) {
	s, content := open(path, length)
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

const indexHeader = "mentask index 1\n"

// encodeTree writes no JSON: for 50,000 files that alone would take the time
// that a whole checkpoint may.
func encodeTree(t tree) []byte {
	data := append(make([]byte, 0, 100*len(t)), indexHeader...)
	data = binary.AppendUvarint(data, uint64(len(t)))
	for n, e := range t {
		for _, v := range [...]int64{int64(len(n)), int64(e.Kind), int64(e.Mode), e.At, e.Size, e.Inode, e.Length, e.Changed} {
			data = binary.AppendVarint(data, v)
		}
		data = append(append(data, e.Sum[:]...), n...)
	}
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func readTree(path string) (tree, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	damaged := fmt.Errorf("%s is damaged", path)
	end := len(data) - crc32.Size
	if end < len(indexHeader) || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil, damaged
	}
	text := string(data[:end]) // the names share this one string
	count, at := binary.Uvarint(data[len(indexHeader):end])
	if !strings.HasPrefix(text, indexHeader) || at <= 0 || count > uint64(end) {
		return nil, damaged
	}
	at += len(indexHeader)
	t, entries := make(tree, count), make([]entry, count)
	for i := range entries {
		var v [8]int64
		for j := range v {
			var size int
			v[j], size = binary.Varint(data[at:end])
			at += max(size, 0)
		}
		e := &entries[i]
		if v[0] <= 0 || v[0] > int64(end-at-len(e.Sum)) {
			return nil, damaged
		}
		e.Kind, e.Mode, e.At, e.Size, e.Stamp = kind(v[1]), fs.FileMode(v[2]), v[3], v[4], textfile.Stamp{Inode: v[5], Length: v[6], Changed: v[7]}
		at += copy(e.Sum[:], text[at:])
		t[name(text[at:at+int(v[0])])] = e
		at += int(v[0])
	}
	return t, nil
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
		return err
	}
	return os.Rename(f.Name(), path)
}
