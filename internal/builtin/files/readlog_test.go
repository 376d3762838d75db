package files

import (
	"os"
	"strings"
	"testing"
)

// The record is stored with a conversation, so what is in testdata must keep opening.
func TestAStoredRecordOfReads(t *testing.T) {
	b := newBench(t, map[string]string{"whole.txt": "a\nb\n", "part.txt": "a\nb\n"})
	data, err := os.ReadFile("testdata/reads.json")
	b.must(err)
	stored := strings.ReplaceAll(strings.TrimSpace(string(data)), "/project/", b.dirs.Workspace+"/")

	b.ok("read_file", at("whole.txt"))
	b.ok("read_file", args{"path": "part.txt", "limit": 1})
	if got := b.files.Record(b.session); got != stored {
		t.Errorf("the record is\n%s\nwant\n%s", got, stored)
	}

	b.connect()
	b.files.Restore(b.session, stored)
	b.ok("write_file", write("whole.txt", "c\n"))
	b.fails("write_file", write("part.txt", "c\n"), "read on from offset 2")
}
