package snapshot

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

var (
	errUnreadable = errors.New("cannot be read")
	errDamaged    = errors.New("its saved copy is missing or damaged")
)

type digest [sha256.Size]byte

func (d digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

func (d *digest) UnmarshalText(text []byte) error {
	sum, err := hex.DecodeString(string(text))
	copy(d[:], sum)
	return err
}

// blob is a content, and its place in a pack.
type blob struct {
	Sum  digest `json:"sum,omitzero"`
	At   int64  `json:"at,omitzero"`
	Size int64  `json:"size,omitzero"`
}

// pack is a file of contents, one after the other, that only grows. One file
// for many makes the first copy of a tree several times faster and smaller.
type pack struct {
	file *os.File
	out  *bufio.Writer
	size int64
}

func openPack(path string) (*pack, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		f.Close()
		return nil, err
	}
	return &pack{file: f, out: bufio.NewWriterSize(f, 64<<10), size: info.Size()}, nil
}

func (p *pack) close() error { return errors.Join(p.out.Flush(), p.file.Close()) }

// add appends a content of up to limit bytes. A nil pack only takes its digest.
func (p *pack) add(r io.Reader, limit int64) (blob, error) {
	var b blob
	var out *bufio.Writer
	if p != nil {
		b.At, out = p.size, p.out
		defer func() { p.size += b.Size }()
	} else {
		out = bufio.NewWriter(io.Discard)
	}
	sum := sha256.New()
	for {
		if out.Available() == 0 {
			if err := out.Flush(); err != nil {
				return b, err
			}
		}
		buf := out.AvailableBuffer()
		n, readErr := r.Read(buf[:cap(buf)])
		sum.Write(buf[:n])
		b.Size += int64(n)
		switch _, err := out.Write(buf[:n]); {
		case err != nil:
			return b, err
		case b.Size > limit || readErr != nil && !errors.Is(readErr, io.EOF):
			return b, errUnreadable
		case readErr != nil:
			sum.Sum(b.Sum[:0])
			return b, nil
		}
	}
}

// copyFrom appends a state's content from another pack, and checks it.
func (p *pack) copyFrom(from *pack, s state) (state, error) {
	if !s.hasContent() {
		return s, nil
	}
	if err := from.out.Flush(); err != nil {
		return s, err
	}
	b, err := p.add(io.NewSectionReader(from.file, s.At, s.Size), s.Size)
	if errors.Is(err, errUnreadable) || err == nil && b.Sum != s.Sum {
		err = errDamaged
	}
	s.blob = b
	return s, err
}

// read returns a state's content, checked.
func (p *pack) read(s state) ([]byte, error) {
	if !s.hasContent() {
		return nil, nil
	}
	if s.Size < 0 || s.At+s.Size > p.size {
		return nil, errDamaged
	}
	if err := p.out.Flush(); err != nil {
		return nil, err
	}
	data := make([]byte, s.Size)
	if _, err := p.file.ReadAt(data, s.At); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	if sha256.Sum256(data) != s.Sum {
		return nil, errDamaged
	}
	return data, nil
}

// packSet opens the packs of records as they are needed.
type packSet map[*record]*pack

func (set packSet) of(r *record) (p *pack, err error) {
	if set[r] == nil {
		if p, err = openPack(filepath.Join(r.dir, recordPack)); err != nil {
			return nil, err
		}
		set[r] = p
	}
	return set[r], nil
}

// copy appends the content of one of a record's states to another pack.
func (set packSet) copy(r *record, s state, to *pack) (state, error) {
	from, err := set.of(r)
	if err != nil {
		return s, err
	}
	return to.copyFrom(from, s)
}

func (set packSet) close() {
	for _, p := range set {
		p.close()
	}
}
