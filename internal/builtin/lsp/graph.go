package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// action is what code_graph is asked for.
type action string

const (
	outlineAction    action = "outline"
	definitionAction action = "definition"
	referencesAction action = "references"
	callersAction    action = "callers"
)

type graphInput struct {
	Action action `json:"action" jsonschema:"outline, definition, references or callers"`
	Path   string `json:"path,omitempty" jsonschema:"the file to outline, or a file or folder that declares or uses the symbol"`
	Symbol string `json:"symbol,omitempty" jsonschema:"Name or Type.Method"`
}

// Tool returns code_graph.
func (c *Checker) Tool() tools.Tool {
	t := tools.New("code_graph", "Outline a source file, or find a symbol's definition, references or callers, by type and not by text.", c.graphAccess, c.graph)
	t.Title, t.Subject, t.Kind, t.Parallel = "Look up", []string{"action", "symbol", "path"}, "search", true
	return t
}

func (c *Checker) graphAccess(_ context.Context, _ *tools.Call, in graphInput) (trust.Access, error) {
	var err error
	switch {
	case !slices.Contains([]action{outlineAction, definitionAction, referencesAction, callersAction}, in.Action):
		err = fmt.Errorf("there is no action %q: use outline, definition, references or callers", in.Action)
	case in.Action == outlineAction && in.Path == "":
		err = errors.New("outline needs the path of a file")
	case in.Action != outlineAction && strings.Trim(in.Symbol, " .:()*") == "":
		err = fmt.Errorf("%s needs a symbol, such as Open or Server.Close", in.Action)
	}
	path := cmp.Or(in.Path, ".")
	return trust.Access{Reads: []string{paths.Real(c.opts.Dirs.Workspace, path), path}}, err
}

func (c *Checker) graph(ctx context.Context, call *tools.Call, in graphInput) (tools.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, limits.GraphWait)
	defer cancel()
	q := &query{Checker: c, action: in.Action, scope: call.Access.Reads[0], files: map[string]*sourceFile{}}
	q.symbol = strings.NewReplacer("::", ".", "(", "", ")", "", "*", "", " ", "").Replace(in.Symbol)
	info, err := os.Stat(q.scope)
	switch {
	case err != nil:
		err = fmt.Errorf("%s does not exist", c.opts.Dirs.Show(q.scope))
	case in.Action != outlineAction:
		err = q.find(ctx)
	case info.IsDir():
		err = fmt.Errorf("%s is a folder; give one file", c.opts.Dirs.Show(q.scope))
	default:
		err = q.outline(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("the language server is still loading the project; try again, or use grep_search")
	}
	if most := limits.GraphResults; len(q.lines) > most && in.Action != outlineAction {
		q.lines = append(q.lines[:most], fmt.Sprintf("[%d more; grep_search can narrow them down by folder.]", len(q.lines)-most))
	}
	return tools.Result{Content: strings.Join(append(q.lines, q.notes...), "\n")}, err
}

// query is one call of code_graph, and its answer so far.
type query struct {
	*Checker
	action action
	symbol string
	// scope is the file or folder in which the symbol is sought.
	scope        string
	files        map[string]*sourceFile
	lines, notes []string
}

// shortName is the symbol without its type or package.
func (q *query) shortName() string { return q.symbol[strings.LastIndexByte(q.symbol, '.')+1:] }

func (q *query) outline(ctx context.Context) error {
	text, err := textfile.Read(q.scope)
	if len(text) == 0 && err != nil {
		return err
	}
	f := newSourceFile(q.scope, text)
	var srv *server
	if language(f.path) != "go" {
		if srv, err = q.symbolServer(ctx, f.path); err != nil {
			return err
		}
		srv.busy.Lock()
		defer srv.busy.Unlock()
		defer srv.openFiles([]*sourceFile{f})()
	}
	all, err := declarations(ctx, srv, f)
	for _, d := range all {
		if !d.local {
			q.lines = append(q.lines, fmt.Sprintf("%d-%d|%s%s", d.at.Line+1, d.last+1, strings.Repeat("  ", d.depth), q.excerpt(f, d.at.Line)))
		}
	}
	if err == nil && len(q.lines) == 0 {
		q.lines = []string{"It declares nothing."}
	}
	return err
}

func declarations(ctx context.Context, srv *server, f *sourceFile) ([]declaration, error) {
	if language(f.path) == "go" {
		return goOutline(f), nil
	}
	return srv.outline(ctx, f)
}

// find looks for the symbol in each language whose files in the scope contain its
// name.
func (q *query) find(ctx context.Context) error {
	containing, stamps, err := q.scan(ctx, q.shortName())
	if err != nil {
		return err
	}
	configured, _ := q.opts.Servers()
	byServer := map[string][]*sourceFile{}
	for _, f := range containing {
		name := ""
		if specs := symbolServers(configured, f.path); len(specs) > 0 {
			name = specs[0].Name
		}
		q.files[f.path], byServer[name] = f, append(byServer[name], f)
	}
	// For a single file of a language that has no server, the error says what to install.
	if !stamps[q.scope].Exists() && filepath.Ext(q.scope) != "" && len(symbolServers(configured, q.scope)) == 0 {
		if info, err := os.Stat(q.scope); err == nil && !info.IsDir() {
			_, err = q.symbolServer(ctx, q.scope)
			return err
		}
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(byServer)) {
		if err := q.findIn(ctx, byServer[name], stamps); err != nil {
			errs = append(errs, err)
			q.notes = append(q.notes, "["+err.Error()+"]")
		}
	}
	if len(q.lines) > 0 {
		return nil
	}
	q.notes = nil
	return cmp.Or(errors.Join(errs...), fmt.Errorf("no declaration of %s was found in %s, among the Go, Python, TypeScript and JavaScript files and those of a server under [language_servers] in config.toml; try grep_search",
		q.symbol, q.opts.Dirs.Show(q.scope)))
}

// findIn looks for the symbol with one server. Files are those of its language that
// contain the name.
func (q *query) findIn(ctx context.Context, files []*sourceFile, stamps map[string]textfile.Stamp) error {
	inScope := slices.DeleteFunc(slices.Clone(files), func(f *sourceFile) bool { return !paths.Within(q.scope, f.path) })
	if len(inScope) == 0 {
		return nil
	}
	isGo := language(files[0].path) == "go"
	if isGo && q.action == definitionAction {
		if found, _ := q.findDeclarations(ctx, nil, inScope); len(found) > 0 { // parsing Go needs no server, and gives no error
			for _, l := range found {
				q.add("", use{location: l})
			}
			return nil
		}
	}
	srv, err := q.symbolServer(ctx, inScope[0].path)
	if err != nil {
		return err
	}
	srv.busy.Lock()
	defer srv.busy.Unlock()
	srv.notifyChanges(stamps)
	if !isGo { // gopls loads the whole workspace by itself
		shown := slices.Concat(inScope, slices.DeleteFunc(files, func(f *sourceFile) bool { return paths.Within(q.scope, f.path) }))
		if most := limits.GraphFiles; len(shown) > most {
			q.notes = append(q.notes, fmt.Sprintf("[%d files hold this name and %d were shown to the server, so this may be incomplete.]", len(shown), most))
			shown, inScope = shown[:most], inScope[:min(len(inScope), most)]
		}
		defer srv.openFiles(shown)()
	}
	found, err := q.findDeclarations(ctx, srv, inScope)
	if err == nil && len(found) == 0 {
		found, err = q.declarationFromUse(ctx, srv, inScope)
	}
	if err != nil {
		return err
	}
	if q.action != definitionAction && len(found) > limits.GraphSymbols {
		q.action = definitionAction
		q.notes = append(q.notes, "[These are all declared with that name. Pick one by its path, or as Type.Method.]")
	}
	for _, l := range found {
		if q.add("", use{location: l}); q.action != definitionAction {
			if err := q.uses(ctx, srv, l); err != nil {
				return err
			}
		}
	}
	return nil
}

// findDeclarations finds the symbol in the files' outlines. A declaration inside a
// function counts only if the symbol is qualified.
func (q *query) findDeclarations(ctx context.Context, srv *server, files []*sourceFile) (found []location, err error) {
	for _, f := range files {
		all, err := declarations(ctx, srv, f)
		if err != nil {
			return nil, err
		}
		// A Go name may come with its package, and a Python one with its module.
		qualifiers := []string{filepath.Base(filepath.Dir(f.path)), strings.TrimSuffix(filepath.Base(f.path), filepath.Ext(f.path))}
		for _, d := range all {
			if (!d.local || q.symbol != q.shortName()) && slices.ContainsFunc(qualifiers, func(h string) bool { return strings.HasSuffix("."+h+"."+d.name, "."+q.symbol) }) {
				found = append(found, location{uri(f.path), span{Start: d.at}})
			}
		}
	}
	return found, nil
}

// declarationFromUse goes from a use of the symbol to its declaration, which may be in a
// library. The first lines that hold the name may be comments, so several are tried.
func (q *query) declarationFromUse(ctx context.Context, srv *server, files []*sourceFile) ([]location, error) {
	tries := 0
	for _, f := range files {
		for n, line := range f.lines {
			column := wordIndex(line, q.symbol)
			if column < 0 {
				continue
			}
			at := location{uri(f.path), span{Start: f.at(n, column+len(q.symbol)-len(q.shortName()))}}
			found, _ := srv.definitions(ctx, at.params()) // servers call it an error when there is no name at a place
			if tries++; len(found) > 0 || tries == limits.GraphTries || ctx.Err() != nil {
				return found[:min(len(found), 1)], ctx.Err()
			}
		}
	}
	return nil, nil
}

func (q *query) uses(ctx context.Context, srv *server, declared location) error {
	ask, what := srv.references, "references"
	if q.action == callersAction && srv.provides("callHierarchyProvider") {
		ask, what = srv.callers, "callers"
	} else if q.action == callersAction {
		q.notes = append(q.notes, "[This server cannot tell calls from other references.]")
	}
	uses, err := ask(ctx, declared.params())
	if err != nil {
		if ctx.Err() != nil || errors.Is(err, errGone) {
			return err
		}
		q.lines = append(q.lines, "  ["+err.Error()+"]") // such as the callers of a field
		return nil
	}
	order := func(a, b use) int {
		return cmp.Or(strings.Compare(a.URI, b.URI), a.Range.Start.Line-b.Range.Start.Line)
	}
	slices.SortFunc(uses, order)
	for _, u := range slices.CompactFunc(uses, func(a, b use) bool { return order(a, b) == 0 }) {
		q.add("  ", u)
	}
	if len(uses) == 0 {
		q.lines = append(q.lines, "  No "+what+".")
	}
	return nil
}

// add appends a place to the answer. It quotes the line only from a file of the
// workspace that is not secret.
func (q *query) add(indent string, u use) {
	path, n := u.path(), u.Range.Start.Line
	target := paths.Real("/", path)
	if q.opts.Secret(path) || q.opts.Secret(target) {
		q.lines = append(q.lines, indent+"[in a secret path]")
		return
	}
	if q.files[path] == nil {
		var text []byte
		if paths.Within(q.opts.Dirs.Workspace, target) {
			text, _ = textfile.Read(target) // the place is worth showing without it
		}
		q.files[path] = newSourceFile(path, text)
	}
	line := fmt.Sprintf("%s%s:%d:%s", indent, q.opts.Dirs.Show(path), n+1, q.excerpt(q.files[path], n))
	if u.caller != "" {
		line += " [in " + u.caller + "]"
	}
	q.lines = append(q.lines, line)
}

// excerpt scrubs before it cuts, or half a secret would go unrecognised.
func (q *query) excerpt(f *sourceFile, line int) string {
	return fmt.Sprintf("%.*s", limits.SearchLineBytes, strings.TrimSuffix(strings.TrimSpace(q.opts.Scrub(f.line(line))), " {"))
}
