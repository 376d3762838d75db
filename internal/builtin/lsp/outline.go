package lsp

import (
	"cmp"
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"unicode/utf16"
)

// position counts lines from 0, and characters from 0 in UTF-16 units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct{ Start, End position }

// sourceFile is a file's decoded text.
type sourceFile struct {
	path, text string
	lines      []string
}

func newSourceFile(path string, text []byte) *sourceFile {
	return &sourceFile{path, string(text), strings.Split(string(text), "\n")}
}

// at converts a line, counted from 0, and a column in bytes to a position.
func (f *sourceFile) at(line, column int) position {
	return position{line, len(utf16.Encode([]rune(f.line(line)[:min(column, len(f.line(line)))])))}
}

func (f *sourceFile) line(n int) string {
	if n < 0 || n >= len(f.lines) {
		return ""
	}
	return f.lines[n]
}

// declaration is one entry of an outline.
type declaration struct {
	// name is qualified by what holds it, as in "Server.Close".
	name  string
	at    position // of the name
	last  int      // the last line
	depth int
	// local is set for what is declared inside a function.
	local bool
}

// goOutline needs no server. A file with syntax errors gives what was parsed.
func goOutline(f *sourceFile) (all []declaration) {
	files := token.NewFileSet()
	tree, _ := parser.ParseFile(files, "", f.text, parser.SkipObjectResolution)
	add := func(qualifier string, name *ast.Ident, whole ast.Node, depth int) {
		at := files.PositionFor(name.Pos(), false)
		all = append(all, declaration{name: qualifier + name.Name, at: f.at(at.Line-1, max(at.Column-1, 0)), last: files.PositionFor(whole.End(), false).Line - 1, depth: depth})
	}
	ast.Inspect(tree, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			add(receiver(n), n.Name, n, 0)
		case *ast.ValueSpec:
			for _, name := range n.Names {
				add("", name, n, 0)
			}
		case *ast.TypeSpec:
			add("", n.Name, n, 0)
			for _, field := range fieldsOf(n.Type) {
				for _, name := range field.Names {
					add(n.Name.Name+".", name, field, 1)
				}
			}
		default:
			return true
		}
		return false
	})
	return all
}

// receiver is a method's type and a dot, or "" for a function.
func receiver(fn *ast.FuncDecl) (name string) {
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		ast.Inspect(fn.Recv.List[0].Type, func(n ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok && name == "" {
				name = id.Name + "."
			}
			return true
		})
	}
	return name
}

func fieldsOf(t ast.Expr) []*ast.Field {
	switch t := t.(type) {
	case *ast.StructType:
		return t.Fields.List
	case *ast.InterfaceType:
		return t.Methods.List
	}
	return nil
}

// documentSymbol is either form in which a server gives an outline: a tree, or a
// list in which each has a Location and a ContainerName.
type documentSymbol struct {
	Name, ContainerName   string
	Kind                  int
	Range, SelectionRange span
	Location              *location
	Children              []documentSymbol
}

func (s *server) outline(ctx context.Context, f *sourceFile) (all []declaration, err error) {
	var symbols []documentSymbol
	if err := s.request(ctx, "textDocument/documentSymbol", object{"textDocument": object{"uri": uri(f.path)}}, &symbols); err != nil {
		return nil, err
	}
	var visit func(symbols []documentSymbol, parent declaration)
	visit = func(symbols []documentSymbol, parent declaration) {
		for _, symbol := range symbols {
			d := declaration{name: cmp.Or(symbol.ContainerName, parent.name), at: symbol.SelectionRange.Start, last: symbol.Range.End.Line, depth: parent.depth + 1, local: parent.local}
			if symbol.Location != nil {
				d.at, d.last = symbol.Location.Range.Start, symbol.Location.Range.End.Line
				if column := wordIndex(f.line(d.at.Line), symbol.Name); column >= 0 {
					d.at = f.at(d.at.Line, column)
				}
			}
			d.name = strings.TrimPrefix(d.name+"."+symbol.Name, ".")
			all = append(all, d)
			const method, constructor, function = 6, 9, 12
			d.local = d.local || symbol.Kind == method || symbol.Kind == constructor || symbol.Kind == function
			visit(symbol.Children, d)
		}
	}
	visit(symbols, declaration{depth: -1})
	slices.SortStableFunc(all, func(a, b declaration) int { return a.at.Line - b.at.Line })
	return all, nil
}

// wordIndex returns where word first stands in text as a whole name, or -1.
func wordIndex(text, word string) int {
	inName := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '_' || text[i] >= '0' && text[i] <= '9' || text[i]|' ' >= 'a' && text[i]|' ' <= 'z')
	}
	for from := 0; word != ""; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		if from += i + 1; !inName(from-2) && !inName(from-1+len(word)) {
			return from - 1
		}
	}
	return -1
}
