package files

import (
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // rapid defines the flag; the command line overrides it
	os.Exit(m.Run())
}

// The files are built from parts, each encoded by itself, so the expected bytes
// owe nothing to the code under test.
var encodings = []struct {
	name, mark string
	encode     func(string) string
}{
	{"", "", func(s string) string { return s }},
	{"", "\xEF\xBB\xBF", func(s string) string { return s }},
	{"", "\xFF\xFE", wide},
	{"latin1", "", strings.NewReplacer("è", "\xE8").Replace},
}

func someText(pieces ...string) *rapid.Generator[string] {
	pieces = append(pieces, "a", "b", "è", " ", "\t", "$1", `\`, "%s", ".*")
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 20), func(p []string) string { return strings.Join(p, "") })
}

func TestAnEditLeavesAllOtherBytes(t *testing.T) {
	b := newBench(t, nil)
	rapid.Check(t, func(t *rapid.T) {
		enc := encodings[rapid.IntRange(0, len(encodings)-1).Draw(t, "encoding")]
		endings := rapid.SampledFrom([][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n"}}).Draw(t, "endings")
		head, tail := "è"+endings[0]+someText(endings...).Draw(t, "head"), someText(endings...).Draw(t, "tail")
		old, replaced := "<"+someText(endings...).Draw(t, "old")+">", "["+someText("\n").Draw(t, "new")
		b.put("f", enc.mark+enc.encode(head+old+tail))

		if res := b.call("edit_file", in(enc.name, edit("f", withLF(old), replaced))); res.IsError {
			t.Fatal(res.Content)
		}
		middle, headKept := strings.CutPrefix(b.get("f"), enc.mark+enc.encode(head))
		middle, tailKept := strings.CutSuffix(middle, enc.encode(tail))
		if len(endings) == 1 {
			replaced = strings.ReplaceAll(replaced, "\n", endings[0])
		} else {
			middle = strings.ReplaceAll(middle, enc.encode("\r\n"), enc.encode("\n"))
		}
		if !headKept || !tailKept || middle != enc.encode(replaced) {
			t.Fatalf("the file is %q", b.get("f"))
		}
	})
}

func TestWritingBackWhatWasReadChangesNothing(t *testing.T) {
	b := newBench(t, nil)
	rapid.Check(t, func(t *rapid.T) {
		enc := encodings[rapid.IntRange(0, len(encodings)-1).Draw(t, "encoding")]
		file := enc.mark + enc.encode(someText("\n", "\r\n", "|", fakeKey).Draw(t, "text")+"\n")
		b.put("f", file)
		var content strings.Builder
		for line := range strings.SplitSeq(b.call("read_file", in(enc.name, at("f"))).Content, "\n") {
			if _, text, ok := strings.Cut(line, "|"); ok {
				content.WriteString(text + "\n")
			}
		}
		if res := b.call("write_file", in(enc.name, write("f", content.String()))); res.IsError || b.get("f") != file {
			t.Fatalf("%s: the file is %q", res.Content, b.get("f"))
		}
	})
}

// Whatever the bytes and the arguments, an edit either fails and changes
// nothing, or does what replacing in the text does, give or take white space.
func TestAnyEditIsRightOrRefused(t *testing.T) {
	b := newBench(t, nil)
	text := rapid.StringOfN(rapid.SampledFrom([]rune("ab \t\n\n\r")), 0, 12, -1)
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			file, old, replaced := text.Draw(t, "file"), text.Draw(t, "old"), text.Draw(t, "new")
			b.put("f", file)
			res, got := b.call("edit_file", edit("f", old, replaced)), b.get("f")
			right := res.IsError && got == file && !strings.Contains(res.Content, "panic")
			for i, bare := 0, squeeze(file); i <= len(bare) && !res.IsError; i++ {
				rest, found := strings.CutPrefix(bare[i:], squeeze(old))
				right = right || found && squeeze(got) == bare[:i]+squeeze(replaced)+rest
			}
			if !right {
				t.Fatalf("%s: the file is %q", res.Content, got)
			}
		}
	})
}
