package keep

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mentask-go/mentask/internal/limits"
)

// programExample is an example of a kept program.
type programExample struct {
	Input     json.RawMessage   `json:"input"`
	Workspace bool              `json:"workspace,omitempty"`
	Files     map[string]string `json:"files,omitempty"`
	Want      json.RawMessage   `json:"want,omitempty"`
}

func (o Options) fromProgram(req request, arguments json.RawMessage) (*draft, error) {
	c := struct {
		Source string
		Input  json.RawMessage
	}{Input: json.RawMessage("{}")}
	if err := json.Unmarshal(arguments, &c); err != nil {
		return nil, err
	}
	if len(req.Inputs) > 0 {
		return nil, errors.New(`"inputs" is for a command; a program takes the arguments of its Input, so leave it out`)
	}
	source, err := renamed(cmp.Or(req.Source, c.Source), req.Name, req.Description)
	if err != nil {
		return nil, err
	}
	d := &draft{source: source, input: c.Input, examples: req.Examples, prove: proven("Its examples passed.")}
	allows := func(capability string) bool {
		return regexp.MustCompile(`(?m)^//\s*mentask:allow\b.*\b` + capability + `\b`).MatchString(source)
	}
	cannot := o.CanRehearse()
	if allows("net") {
		cannot = errors.New("it uses the network")
	}
	if cannot != nil {
		if len(req.Examples) == 0 {
			return nil, fmt.Errorf(`the program cannot be run again without effect, since %w; give "examples" to run in its place`, cannot)
		}
		return d, nil
	}
	const proof = "It ran again on a copy of the workspace, and succeeded."
	actual := programExample{Input: c.Input, Workspace: true}
	d.examples, d.prove = append([]example{encode(actual)}, req.Examples...), proven(proof)
	// Calls of other tools must pass the caller's gate, so only the forge runs those.
	if !allows("tools") {
		d.prove = func(ctx context.Context) (string, error) {
			lasting, err := o.lastingExample(ctx, source, actual)
			d.examples[0] = encode(lasting)
			return proof, err
		}
	}
	return d, nil
}

// renamed gives a program the plugin's name, and a description if it has none or
// one is given.
func renamed(source, name, description string) (string, error) {
	if text := strings.TrimSpace(source); strings.HasPrefix(text, "```") {
		_, source, _ = strings.Cut(strings.TrimSuffix(text, "```"), "\n")
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "tool.go", source, parser.PackageClauseOnly|parser.ParseComments)
	if err != nil {
		return "", err
	}
	head, rest := source[:files.Position(file.Package).Offset], source[files.Position(file.Name.End()).Offset:]
	if description != "" || strings.TrimSpace(file.Doc.Text()) == "" {
		directives := regexp.MustCompile(`(?m)^//\s*mentask:.*\n`).FindAllString(head, -1)
		head = comment(description, "Runs a kept program.") + strings.Join(directives, "")
	}
	return head + "package " + name + rest, nil
}

// lastingExample runs the actual call. It returns an example of the same input that
// brings its own files, if the program passes one, and so outlasts the workspace's.
func (o Options) lastingExample(ctx context.Context, source string, actual programExample) (programExample, error) {
	dir, err := os.MkdirTemp("", "mentask-keep-")
	if err != nil {
		return actual, err
	}
	defer os.RemoveAll(dir)
	own := programExample{Input: actual.Input, Files: o.samples(actual.Input)}
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "tool.go"), []byte(source), 0o600),
		os.WriteFile(filepath.Join(dir, "examples.json"), encode([]programExample{actual, own, own}), 0o600),
	); err != nil {
		return actual, err
	}
	trials := o.Try(ctx, dir)
	if trials[0].Err != nil {
		return actual, fmt.Errorf("the program was run again, on a copy of the workspace, and failed: %w", trials[0].Err)
	}
	if len(trials) < 3 || trials[1].Err != nil || trials[2].Err != nil {
		return actual, nil
	}
	// A result is wanted again only if it comes from nothing but these files.
	result := trials[1].Result
	outside := regexp.MustCompile(`time\.(Now|Since|Until)|mentask:allow.*(exec|env)|Getwd|filepath\.Abs|ModTime`).MatchString(source)
	if !outside && string(result) == string(trials[2].Result) && len(result) <= limits.KeptSampleBytes && !o.Private("", result) {
		own.Want = result
	}
	return own, nil
}

// samples stands in for the files and folders that an input names. A small file is
// taken whole. Of a larger one, only a table's header is.
func (o Options) samples(input json.RawMessage) map[string]string {
	root, err := os.OpenRoot(o.Workspace)
	if err != nil {
		return nil
	}
	defer root.Close()
	files := map[string]string{}
	dec := json.NewDecoder(strings.NewReader(string(input)))
	for token, err := dec.Token(); err == nil && len(files) < limits.KeptSamples; token, err = dec.Token() {
		name, _ := token.(string)
		switch info, err := root.Stat(name); {
		case err != nil || !filepath.IsLocal(name) || filepath.Clean(name) == ".":
		case info.IsDir():
			files[filepath.Clean(name)+"/"] = ""
		case info.Mode().IsRegular():
			files[filepath.Clean(name)] = o.sample(root, name)
		}
	}
	return files
}

func (o Options) sample(root *os.Root, name string) string {
	f, err := root.Open(name)
	if err != nil {
		return ""
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, limits.KeptSampleBytes+1)) // what cannot be read is left out
	if len(start) > limits.KeptSampleBytes {
		header, _, whole := strings.Cut(string(start), "\n")
		if start = nil; whole && slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(name))) {
			start = []byte(header + "\n")
		}
	}
	if !utf8.Valid(start) || o.Private(filepath.Join(o.Workspace, name), start) {
		return ""
	}
	return string(start)
}
