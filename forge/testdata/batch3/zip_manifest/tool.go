// Packs texts into a zip in memory and lists it.
package zip_manifest

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// contents by entry name
	Entries map[string]string `json:"entries"`
}

type Entry struct {
	Name string
	Size uint64
	CRC  uint32
	Head string
}

func pack(w io.Writer, entries map[string]string) (err error) {
	zw := zip.NewWriter(w)
	defer func() { err = errors.Join(err, zw.Close()) }()
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		f, err := zw.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err != nil {
			return err
		}
		io.WriteString(f, entries[name])
	}
	return nil
}

func Run(ctx context.Context, in Input) ([]Entry, error) {

	var buf bytes.Buffer
	if err := pack(&buf, in.Entries); err != nil {
		return nil, err
	}
	zr, err := zip.NewReader(bytes.NewReader(buf.Bytes()), int64(buf.Len()))
	if err != nil {
		return nil, err
	}

	var out []Entry
	for _, f := range zr.File {
		rc, err := f.Open()
		if err != nil {
			return nil, err
		}
		defer rc.Close()
		head, _ := io.ReadAll(io.LimitReader(rc, 4))
		out = append(out, Entry{f.Name, f.UncompressedSize64, f.CRC32, string(head)})
	}
	return out, nil
}
