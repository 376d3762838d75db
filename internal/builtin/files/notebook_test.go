package files

import (
	"fmt"
	"strings"
	"testing"
)

const plotCell = `  {
   "cell_type": "code",
   "execution_count": 1,
   "metadata": {"tags": ["é"]},
   "outputs": [
    {"output_type": "display_data", "data": {"image/png": "%s", "text/plain": ["<Figure>"]}},
    {"output_type": "error", "ename": "KeyError", "evalue": "'x'", "traceback": []}
   ],
   "source": [
    "n = %d\n",
    "plot(\"a\")"
   ]
  }`

func plots(n int) string {
	var cells []string
	for i := range n {
		cells = append(cells, fmt.Sprintf(plotCell, strings.Repeat("QUJD", 5000), i+1))
	}
	return "{\n \"cells\": [\n" + strings.Join(cells, ",\n") + "\n ],\n \"metadata\": {},\n \"nbformat\": 4,\n \"nbformat_minor\": 4\n}\n"
}

func TestANotebookReadsAsCells(t *testing.T) {
	b := newBench(t, map[string]string{"a.ipynb": plots(30), "broken.ipynb": `{"cells": [`})
	got := b.ok("read_file", at("a.ipynb"), "1|<cell 1 code>\n2|n = 1\n3|plot(\"a\")\n4|#> [image/png] <Figure>\n5|#> KeyError: 'x'\n", "<cell 30 code>")
	if len(got) > 4000 {
		t.Errorf("30 cells take %d bytes", len(got))
	}
	b.fails("write_file", write("a.ipynb", plots(1)), "only as JSON")
	b.ok("read_file", in("utf-8", at("a.ipynb")), `2| "cells": [`)
	b.gives("read_file", at("broken.ipynb"), `1|{"cells": [`)
}

func TestANotebookEditChangesOnlyItsCells(t *testing.T) {
	const markdown = "  {\n   \"cell_type\": \"markdown\",\n   \"metadata\": {},\n   \"source\": [\n    \"# <Title>\"\n   ]\n  },\n"
	for _, c := range []struct{ name, old, new, want string }{
		{"source", "n = 2\nplot(\"a\")", "n = \"é\\\\\"\nplot(\"a\")", strings.Replace(plots(2), `n = 2\n`, `n = \"é\\\\\"\n`, 1)},
		{"added", "<cell 1 code>", "<cell markdown>\n# <Title>\n<cell 1 code>", strings.Replace(plots(2), "[\n", "[\n"+markdown, 1)},
		{"removed", "<cell 2 code>\nn = 2\nplot(\"a\")\n", "", plots(1)},
		{"JSON", `"nbformat_minor": 4`, `"nbformat_minor": 2`, strings.Replace(plots(2), `minor": 4`, `minor": 2`, 1)},
	} {
		for _, saved := range []func(string) string{
			func(s string) string { return s },
			func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		} {
			b := newBench(t, map[string]string{"a.ipynb": saved(plots(2))})
			b.ok("edit_file", edit("a.ipynb", c.old, c.new))
			if got := b.get("a.ipynb"); got != saved(c.want) {
				t.Errorf("%s: got\n%s", c.name, strings.ReplaceAll(got, "QUJD", ""))
			}
		}
	}
}

func TestANotebookStaysValid(t *testing.T) {
	b := newBench(t, map[string]string{"a.ipynb": plots(2)})
	b.fails("edit_file", edit("a.ipynb", `"nbformat": 4,`, `"nbformat": 4`), "not be a valid notebook")
	b.fails("edit_file", edit("a.ipynb", `"n = 1\n",`, `"n = "1"\n",`), "not be a valid notebook")
	b.fails("edit_file", edit("a.ipynb", "<cell 1 code>\n", ""), "first line")
	b.fails("edit_file", edit("a.ipynb", "plot(", "draw("), "2 times")
	b.holds("a.ipynb", plots(2))
	b.fails("write_file", write("new.ipynb", "print(1)"), "not be a valid notebook")

	b.ok("write_file", write("new.ipynb", `{"cells":[],"metadata":{},"nbformat":4,"nbformat_minor":5}`))
	b.ok("edit_file", edit("new.ipynb", "", "<cell code>\nx = 1\n"))
	if got := b.get("new.ipynb"); !strings.Contains(got, `"execution_count":null,"id":"`) || !strings.Contains(got, `"source":["x = 1"]`) {
		t.Errorf("got %s", got)
	}
}
