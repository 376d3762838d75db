package snapshot

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// An index is a header, a count, the entries and a checksum. An entry is some
// numbers, a digest, a name and its extended attributes. Version 1 lacks the
// extras: the last five numbers and the attributes.
const (
	indexHeader   = "mentask index 2\n"
	indexHeaderV1 = "mentask index 1\n"
)

// encodeTree writes no JSON: for 50,000 files that alone would take the time
// that a whole checkpoint may.
func encodeTree(t tree) []byte {
	data := append(make([]byte, 0, 110*len(t)), indexHeader...)
	data = binary.AppendUvarint(data, uint64(len(t)))
	for n, e := range t {
		x, known := e.Extras, int64(0)
		if x.Known {
			known = 1
		}
		for _, v := range [...]int64{
			int64(len(n)), int64(e.Kind), int64(e.Mode), e.At, e.Size, e.Inode, e.Length, e.Changed,
			known, int64(x.Bits), int64(x.UID), int64(x.GID), int64(len(x.Xattrs)),
		} {
			data = binary.AppendVarint(data, v)
		}
		data = append(append(append(data, e.Sum[:]...), n...), x.Xattrs...)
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
	var v [13]int64
	numbers := v[:]
	if strings.HasPrefix(text, indexHeaderV1) {
		numbers = v[:8]
	} else if !strings.HasPrefix(text, indexHeader) {
		return nil, damaged
	}
	count, at := binary.Uvarint(data[len(indexHeader):end])
	if at <= 0 || count > uint64(end) {
		return nil, damaged
	}
	at += len(indexHeader)
	t, entries := make(tree, count), make([]entry, count)
	for i := range entries {
		for j := range numbers {
			var size int
			numbers[j], size = binary.Varint(data[at:end])
			at += max(size, 0)
		}
		e := &entries[i]
		if room := int64(end - at - len(e.Sum)); v[0] <= 0 || v[0] > room || v[12] < 0 || v[12] > room-v[0] {
			return nil, damaged
		}
		e.Kind, e.Mode, e.At, e.Size, e.Stamp = kind(v[1]), fs.FileMode(v[2]), v[3], v[4], textfile.Stamp{Inode: v[5], Length: v[6], Changed: v[7]}
		at += copy(e.Sum[:], text[at:])
		t[name(text[at:at+int(v[0])])] = e
		at += int(v[0])
		e.Extras = extras{Known: v[8] == 1, Bits: fs.FileMode(v[9]), UID: int(v[10]), GID: int(v[11]), Xattrs: text[at : at+int(v[12])]}
		at += int(v[12])
	}
	return t, nil
}
