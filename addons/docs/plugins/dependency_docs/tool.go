// Shows the documentation of the version of a Go, Python or Node dependency that
// this project has installed. Use it in place of what you remember of an API.
//
//mentask:allow read tools
package dependency_docs

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"mentask/host"
)

//go:embed python_docs.py
var pythonDocs string

// maxDeclarations keeps a common name from filling the result.
const maxDeclarations = 12

type Input struct {
	// a Go import path, a Python module or distribution, or an npm package
	Package string `json:"package"`
	// one name in it, such as Client or Client.get; leave it out for an overview
	Symbol string `json:"symbol,omitempty"`
	// go, python or node; by default it follows from the project's files
	Language string `json:"language,omitempty"`
	// the project's folder, if that is not the workspace's root
	Dir string `json:"dir,omitempty"`
}

func Run(ctx context.Context, in Input) (string, error) {
	in.Dir = filepath.Clean(in.Dir)
	switch {
	case !regexp.MustCompile(`^[\w@][\w.~/-]*$`).MatchString(in.Package) || !filepath.IsLocal(in.Package):
		return "", fmt.Errorf("%q is not the name of a package; give it with no version", in.Package)
	case !regexp.MustCompile(`^([\pL_$][\pL\d_$]*\.?)*$`).MatchString(in.Symbol):
		return "", fmt.Errorf("%q is not a name such as Client or Client.get", in.Symbol)
	case !filepath.IsLocal(in.Dir):
		return "", errors.New("dir must be a relative path inside the workspace")
	}
	switch language(in) {
	case "go":
		return goDocs(ctx, in)
	case "python":
		python := "python3"
		if found := nearest(in.Dir, ".venv/pyvenv.cfg", "venv/pyvenv.cfg", "env/pyvenv.cfg"); found != "" {
			venv, _ := filepath.Rel(in.Dir, filepath.Dir(found)) // both start at the workspace
			python = quote(venv + "/bin/python")
		}
		return shell(ctx, in.Dir, fmt.Sprintf("%s -B -c %s %s %s", python, quote(pythonDocs), quote(in.Package), quote(in.Symbol)))
	case "node":
		return nodeDocs(in)
	}
	return "", fmt.Errorf("the language %q is not one of go, python and node", in.Language)
}

func language(in Input) string {
	isPython := nearest(in.Dir, "pyproject.toml", "requirements.txt", "setup.py", ".venv", "venv") != ""
	switch {
	case in.Language != "":
		return strings.ToLower(in.Language)
	case in.Package[0] == '@' || nearest(in.Dir, "node_modules/"+in.Package+"/package.json") != "":
		return "node"
	case nearest(in.Dir, "go.mod") != "" && (!isPython || strings.Contains(in.Package, "/")):
		return "go"
	case !isPython && nearest(in.Dir, "package.json") != "":
		return "node"
	}
	return "python"
}

// nearest finds one of the names in dir or in a folder above it, within the workspace.
func nearest(dir string, names ...string) string {
	for ; ; dir = filepath.Dir(dir) {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return filepath.Join(dir, name)
			}
		}
		if dir == "." {
			return ""
		}
	}
}

// shell runs a command as the model would, since Go's modules and Python's
// packages often lie outside the workspace, where a plugin cannot read.
func shell(ctx context.Context, dir, command string) (string, error) {
	if dir != "." {
		command = "cd " + quote("./"+dir) + " && " + command
	}
	return host.Call(ctx, "run_shell_command", map[string]string{"command": command})
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// goDocs turns the proxy off, so that a module which is not installed is an error
// and not a download. It names the package's folder, since "go doc" of an import
// path needs every module of the build to be there.
func goDocs(ctx context.Context, in Input) (string, error) {
	const version = "{{with .Module}}{{.Path}} {{.Version}}{{with .Replace}} => {{.Path}} {{.Version}}{{end}}{{else}}the standard library{{end}}"
	command := fmt.Sprintf(`GOPROXY=off go list -f %s %s && GOPROXY=off go doc "$(GOPROXY=off go list -f '{{.Dir}}' %[2]s)"`, quote(version), quote(in.Package))
	if in.Symbol != "" {
		command += " " + quote(in.Symbol)
	}
	text, err := shell(ctx, in.Dir, command)
	text = strings.ReplaceAll(text, "go: module lookup disabled by GOPROXY=off\n", "")
	return strings.Replace(text, `// import "."`, fmt.Sprintf("// import %q", in.Package), 1), err
}

// nodeDocs gives a package's README, or what its type declarations and README say of a symbol.
func nodeDocs(in Input) (string, error) {
	manifest := nearest(in.Dir, "node_modules/"+in.Package+"/package.json")
	if manifest == "" {
		return "", fmt.Errorf("%s is not installed in node_modules; install the project's dependencies first", in.Package)
	}
	var about struct{ Name, Version, Description string }
	data, err := os.ReadFile(manifest)
	if err == nil {
		err = json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\uFEFF")), &about)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", manifest, err)
	}
	dir := filepath.Dir(manifest)
	heading := fmt.Sprintf("%s %s, in %s\n", about.Name, about.Version, dir)
	if in.Symbol == "" {
		return heading + strings.TrimSpace(about.Description+"\n\n"+readme(dir)), nil
	}

	name := regexp.QuoteMeta(in.Symbol[strings.LastIndex(in.Symbol, ".")+1:])
	found := declarations(dir, name)
	types := strings.ReplaceAll(strings.TrimPrefix(in.Package, "@"), "/", "__")
	if typesDir := nearest(in.Dir, "node_modules/@types/"+types); len(found) == 0 && typesDir != "" {
		found = declarations(typesDir, name)
	}
	inHeading := regexp.MustCompile(`^#+ .*(^|\W)` + name + `(\W|$)`)
	for _, section := range strings.Split(readme(dir), "\n#") {
		if title, _, _ := strings.Cut("#"+section, "\n"); inHeading.MatchString(strings.Replace(title, " ", "  ", 1)) {
			found = append(found, "#"+strings.TrimSpace(section))
		}
	}
	if len(found) == 0 {
		return "", fmt.Errorf("neither the types nor the README's headings of %s %s have %s; leave the symbol out, or search %s", about.Name, about.Version, in.Symbol, dir)
	}
	return heading + "\n" + strings.Join(found, "\n\n"), nil
}

func readme(dir string) string {
	entries, _ := os.ReadDir(dir) // its package.json has just been read
	text := ""
	for _, e := range entries {
		if name := strings.ToLower(e.Name()); name == "readme.md" || text == "" && strings.HasPrefix(name, "readme") {
			data, _ := os.ReadFile(filepath.Join(dir, e.Name())) // a folder of that name has no text
			text = string(data)
		}
	}
	return text
}

// declarations finds name in a package's .d.ts files, with its comment and its body.
func declarations(dir, name string) (found []string) {
	declares := regexp.MustCompile(`^\s*((export|declare|default|abstract|static|readonly|async|get|set)\s+)*` +
		`((function|class|interface|type|enum|namespace|const|let|var)\s+` + name + `([^\w$]|$)|` + name + `\??[(<:])`)
	files := os.DirFS(dir)
	_ = fs.WalkDir(files, ".", func(file string, d fs.DirEntry, err error) error { // what cannot be read declares nothing
		switch {
		case err != nil || d.Name() == "node_modules":
			return fs.SkipDir
		case !strings.HasSuffix(file, ".d.ts") && !strings.HasSuffix(file, ".d.mts") && !strings.HasSuffix(file, ".d.cts"):
			return nil
		}
		data, _ := fs.ReadFile(files, file)
		lines := strings.Split(string(data), "\n")
		for i, line := range lines {
			if !declares.MatchString(line) {
				continue
			}
			if len(found) == maxDeclarations {
				found = append(found, "[more declarations are left out]")
				return fs.SkipAll
			}
			found = append(found, fmt.Sprintf("%s:%d\n%s", filepath.Join(dir, file), i+1, declarationAt(lines, i)))
		}
		return nil
	})
	return found
}

func declarationAt(lines []string, at int) string {
	const maxLines = 120
	isComment := func(line string) bool {
		line = strings.TrimSpace(line)
		return strings.HasPrefix(line, "*") || strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "//")
	}
	start, end, depth := at, at, 0
	for start > 0 && isComment(lines[start-1]) {
		start--
	}
	// A block comment's inner lines need not start with a star.
	if start < at && strings.Contains(lines[at-1], "*/") {
		for start > 0 && !strings.Contains(lines[start], "/*") && !strings.HasPrefix(strings.TrimSpace(lines[start]), "//") {
			start--
		}
	}
	for end < len(lines) && (end == at || depth > 0) {
		if end-at == maxLines {
			return strings.Join(lines[start:end], "\n") + "\n[it goes on]"
		}
		if line := lines[end]; !isComment(line) {
			depth += strings.Count(line, "{") + strings.Count(line, "(") - strings.Count(line, "}") - strings.Count(line, ")")
		}
		end++
	}
	return strings.Join(lines[start:end], "\n")
}
