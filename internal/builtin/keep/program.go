package keep

import (
	"bytes"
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
	source, err := renameProgram(cmp.Or(req.Source, c.Source), req.Name, req.Description)
	if err != nil {
		return nil, err
	}
	d := &draft{source: source, input: c.Input, examples: req.Examples, verify: alreadyVerified("Its examples passed.")}
	allows := func(capability string) bool {
		return regexp.MustCompile(`(?m)^//\s*mentask:allow\b.*\b` + capability + `\b`).MatchString(source)
	}
	whyNot := o.CanRehearse()
	if allows("net") {
		whyNot = errors.New("it uses the network")
	}
	if whyNot != nil {
		if len(req.Examples) == 0 {
			return nil, fmt.Errorf(`the program cannot be run again without effect, since %w; give "examples" to run in its place`, whyNot)
		}
		return d, nil
	}
	actual := programExample{Input: c.Input, Workspace: true}
	d.examples, d.verify = append([]example{encode(actual)}, req.Examples...), alreadyVerified(rerunSucceeded)
	// Calls of other tools must pass the caller's gate, so only the forge runs those.
	if !allows("tools") {
		d.verify = func(ctx context.Context) (string, error) {
			best, err := o.selfContainedExample(ctx, source, actual)
			d.examples[0] = encode(best)
			return rerunSucceeded, err
		}
	}
	return d, nil
}

// renameProgram gives a program the plugin's name, and a description if it has none or
// one is given.
func renameProgram(source, name, description string) (string, error) {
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
		head = packageComment(description, "Runs a kept program.") + strings.Join(directives, "")
	}
	return head + "package " + name + rest, nil
}

// selfContainedExample runs the actual call again. If the program also succeeds on
// samples of its files, it returns an example that holds those samples, and so still
// passes when the workspace changes. Otherwise it returns actual.
func (o Options) selfContainedExample(ctx context.Context, source string, actual programExample) (programExample, error) {
	dir, err := os.MkdirTemp("", "mentask-keep-")
	if err != nil {
		return actual, err
	}
	defer os.RemoveAll(dir)
	sampled := programExample{Input: actual.Input, Files: o.samples(actual.Input)}
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "tool.go"), []byte(source), 0o600),
		os.WriteFile(filepath.Join(dir, "examples.json"), encode([]programExample{actual, sampled, sampled}), 0o600),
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
	// The example fixes the result only if that depends on nothing but the samples.
	result := trials[1].Result
	usesEnvironment := regexp.MustCompile(`time\.(Now|Since|Until)|mentask:allow.*(exec|env)|Getwd|filepath\.Abs|ModTime`).MatchString(source)
	if !usesEnvironment && bytes.Equal(result, trials[2].Result) && len(result) <= limits.KeptSampleBytes && !o.Private("", result) {
		sampled.Want = result
	}
	return sampled, nil
}

// samples returns an example's files for the files and folders that an input names.
// A small file is copied whole. A larger one is left empty, except for a table's
// header.
func (o Options) samples(input json.RawMessage) map[string]string {
	root, err := os.OpenRoot(o.Workspace)
	if err != nil {
		return nil
	}
	defer root.Close()
	files := map[string]string{}
	dec := json.NewDecoder(bytes.NewReader(input))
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
	head, _ := io.ReadAll(io.LimitReader(f, limits.KeptSampleBytes+1)) // what cannot be read is left out
	if len(head) > limits.KeptSampleBytes {
		header, _, whole := strings.Cut(string(head), "\n")
		if head = nil; whole && slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(name))) {
			head = []byte(header + "\n")
		}
	}
	if !utf8.Valid(head) || o.Private(filepath.Join(o.Workspace, name), head) {
		return ""
	}
	return string(head)
}
