// Uses each library from outside the standard one, with types of its own.
package libraries

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"testing/fstest"

	"github.com/aymanbagabas/go-udiff"
	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	newyaml "go.yaml.in/yaml/v3"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"gopkg.in/yaml.v3"
	"modernc.org/sqlite"
)

type Input struct{}

var lines []string

func say(values ...any) { lines = append(lines, strings.TrimSuffix(fmt.Sprintln(values...), "\n")) }

func Run(ctx context.Context, _ Input) ([]string, error) {
	err := errors.Join(workflow(), project(), page(), markdown(), versions(), report(ctx))
	return lines, err
}

// needs is a string or a list of them.
type needs []string

func (n *needs) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*n = needs{node.Value}
		return nil
	}
	return node.Decode((*[]string)(n))
}

func workflow() error {
	var w struct {
		Jobs map[string]struct {
			Needs needs          `yaml:"needs,flow"`
			Rest  map[string]any `yaml:",inline"`
		}
	}
	if err := yaml.Unmarshal([]byte("jobs:\n  a: {needs: b, x: 1}\n  b: {needs: [c, d]}\n"), &w); err != nil {
		return err
	}
	out, err := newyaml.Marshal(w)
	say(string(out))
	_, isType := errors.AsType[*yaml.TypeError](yaml.Unmarshal([]byte("jobs: 3"), &w))
	say(isType)
	return err
}

func project() error {
	var p struct {
		Project struct {
			Name     string
			Released toml.LocalDate `toml:"on"`
		}
	}
	if bad, ok := errors.AsType[*toml.DecodeError](toml.Unmarshal([]byte("a = 1\nb = ?"), &p)); ok {
		say(bad.Position())
	}
	err := toml.Unmarshal([]byte("[project]\nname = 'flask'\non = 2024-05-06"), &p)
	say(p)
	return err
}

func page() error {
	doc, err := html.Parse(strings.NewReader(`<p><a href="/x">one</a><a href=y>two`))
	for n := range doc.Descendants() {
		if n.DataAtom == atom.A {
			say(n.Attr[0].Val, n.FirstChild.Data)
		}
	}
	return err
}

// demoter makes each heading one level deeper.
type demoter struct{}

func (demoter) Transform(doc *ast.Document, _ text.Reader, _ parser.Context) {
	_ = ast.Walk(doc, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if h, ok := n.(*ast.Heading); ok && entering {
			h.Level++
		}
		return ast.WalkContinue, nil
	})
}

func markdown() error {
	md := goldmark.New(goldmark.WithExtensions(extension.GFM),
		goldmark.WithParserOptions(parser.WithASTTransformers(util.Prioritized(demoter{}, 1))))
	var out bytes.Buffer
	err := md.Convert([]byte("# Title\n~~old~~"), &out)
	say(out.String())
	return err
}

func versions() error {
	say(doublestar.Glob(fstest.MapFS{"a/b/c.py": {}, "d.go": {}}, "**/*.{py,ts}"))
	say(udiff.Unified("a", "b", "x\n", "y\n"))
	mod, err := modfile.Parse("go.mod", []byte("module m\nrequire x.org/y v1.10.0\n"), nil)
	if err != nil {
		return err
	}
	say(mod.Require[0].Mod, semver.Compare(mod.Require[0].Mod.Version, "v1.9.0"))
	return nil
}

type shout string

func (s *shout) Scan(src any) error {
	*s = shout(strings.ToUpper(fmt.Sprint(src)))
	return nil
}

func report(ctx context.Context) error {
	sqlite.MustRegisterDeterministicScalarFunction("twice", 1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		return 2 * args[0].(int64), nil
	})
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return err
	}
	defer db.Close()
	var name shout
	var n, missing sql.Null[int]
	err = db.QueryRowContext(ctx, "SELECT 'ada', twice(?), NULL", sql.Null[int]{V: 21, Valid: true}).Scan(&name, &n, &missing)
	say(name, n, missing)
	if _, bad := db.Exec("SELECT nothing_here"); bad != nil {
		e, _ := errors.AsType[*sqlite.Error](bad)
		say(e.Code())
	}
	return err
}
