package textfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for name, data := range map[string]string{
		"clean":             "é\nb\n",
		"BOM and CRLF":      "\xEF\xBB\xBFé\r\nb\r\n",
		"two BOMs":          "\xEF\xBB\xBF\xEF\xBB\xBFé\nb\n",
		"CR alone":          "é\rb\r",
		"UTF-16LE":          "\xFF\xFE\xE9\x00\r\x00\n\x00b\x00\n\x00",
		"UTF-16BE":          "\xFE\xFF\x00\xE9\x00\n\x00b\x00\n",
		"UTF-16LE, no mark": "\xE9\x00\n\x00b\x00\n\x00",
	} {
		if got, err := Decode([]byte(data)); err != nil || string(got) != "é\nb\n" {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	got, err := Decode([]byte("a\né cr\xE8me"))
	if err == nil || !strings.HasPrefix(err.Error(), "line 2, column 5: byte 0xE8") || string(got) != "a\né cr\uFFFDme" {
		t.Errorf("Latin-1: %q, %v", got, err)
	}
}

func TestDecodeJSON(t *testing.T) {
	var v struct {
		A []string `json:"a"`
	}
	if err := DecodeJSON("f", []byte("\uFEFF// c\r\n{\"a\": [\"x//y\", /* d */],} // end"), &v); err != nil || len(v.A) != 1 || v.A[0] != "x//y" {
		t.Errorf("%+v, %v", v, err)
	}
	for text, want := range map[string]string{
		"/* é */\n{\"a\" 1}":        "f:2:6: invalid character",
		"{\n\"a\": 1}":              "f:2:6: a should be an array, not a JSON number",
		"{\"a\": [":                 "f:1:8: parsing value: unexpected EOF",
		"{\"é\": 1,\u00A0\"b\": 2}": "f:1:9: a no-break space",
		"// c\n{\"a\": 1,}":         "f:2:7: a should be an array",
	} {
		if err := DecodeJSON("f", []byte(text), &v); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func TestUpdateKeepsLinkAndMode(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(target, []byte("a\r\n"), 0o600), os.Chmod(target, 0o640), os.Symlink("target", link)); err != nil {
		t.Fatal(err)
	}
	if err := Update(link, 0o600, func(text []byte) ([]byte, error) { return append(text, "b\n"...), nil }); err != nil {
		t.Fatal(err)
	}
	if err := Update(link, 0o600, func([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("err = %v", err)
	}
	data, _ := os.ReadFile(target)
	info, _ := os.Stat(target)
	if entries, _ := os.ReadDir(dir); string(data) != "a\r\nb\r\n" || info.Mode() != 0o640 || len(entries) != 2 {
		t.Errorf("content %q, mode %v, entries %v", data, info.Mode(), entries)
	}
}
