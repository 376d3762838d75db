package files

import "testing"

// in adds an encoding, if there is one, to a call's arguments.
func in(encoding string, call args) args {
	if encoding != "" {
		call["encoding"] = encoding
	}
	return call
}

func TestAnEncodingIsNeverGuessed(t *testing.T) {
	const gbk = "// \xCE\xC2\xB6\xC8\nt = 1\n"
	b := newBench(t, map[string]string{"f": gbk})
	b.ok("read_file", at("f"), "Not UTF-8", "give its encoding", "2|t = 1")
	b.fails("edit_file", edit("f", "t = 1", "t = 1 // 20°C"), "not UTF-8", "give its encoding")
	b.fails("write_file", write("f", "t = 2\n"), "not UTF-8")
	b.fails("write_file", in("gb18030", write("f", "// \uFFFD\n")), "would lose them")
	b.holds("f", gbk)

	b.ok("edit_file", edit("f", "t = 1", "t = 2"))
	b.gives("read_file", in("GBK", at("f")), "1|// 温度", "2|t = 2")
	b.ok("edit_file", in("gbk", edit("f", "t = 2", "t = 2 // 20°C")))
	b.holds("f", "// \xCE\xC2\xB6\xC8\nt = 2 // 20\xA1\xE3C\n")
	b.ok("write_file", in("gbk", write("new", "温")))
	b.holds("new", "\xCE\xC2")
}

func TestNamedEncodings(t *testing.T) {
	for _, c := range []struct{ encoding, file, old, new, want, refusal string }{
		{"windows-1252", "// cr\xE8me\n", "crème", "brûlée €", "// br\xFBl\xE9e \x80\n", ""},
		{"utf-16le", wide("n := 1;\n"), "1", "2", wide("n := 2;\n"), ""},
		{"utf-8", "é \xFF 1", "1", "→", "é \xFF →", ""},
		{"gbk", "\uFEFFé 1", "1", "温", "\uFEFFé 温", ""}, // the mark wins
		{"shift_jis", "\x95\x5C a", "a", "b", "\x95\x5C b", ""},
		{"", "\x95\x5C a", `\`, "/", "", "inside a character"},
		{"", wide("n := 1;\n"), "1", "2", "", "give encoding if it is UTF-16"},
		{"windows-1252", "cr\xE8me 1\n", "1", "a→b", "", `windows-1252 has no "→"`},
		{"gbk", "\xFF 1", "1", "2", "", "not valid gbk"},
		{"klingon", "1", "1", "2", "", "not known"},
	} {
		b := newBench(t, map[string]string{"f": c.file})
		if call := in(c.encoding, edit("f", c.old, c.new)); c.refusal == "" {
			b.ok("edit_file", call)
			b.holds("f", c.want)
		} else {
			b.fails("edit_file", call, c.refusal)
			b.holds("f", c.file)
		}
	}
}
