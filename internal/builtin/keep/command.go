package keep

import (
	"cmp"
	"context"
	_ "embed" // for the plugin's text
	"encoding/json"
	"errors"
	"fmt"
	"go/format"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/store"
)

//go:embed command.go.txt
var commandPlugin string

// commandCall holds the arguments of run_shell_command.
type commandCall struct {
	Command                 string
	Timeout                 float64
	Background, Unsandboxed bool
}

// argument is one field of a kept command's Input.
type argument struct {
	Name, Field, Literal string
	// Pattern is what a value must match.
	Pattern string
}

// anyText is the pattern of a value that is quoted wherever it goes.
const anyText = `^[^-\x00][^\x00]*$`

// checkSteps is shelltool.CheckSteps. It has run_shell_command report a step that
// failed, also when a later step hides its exit code.
const checkSteps = "\n# mentask: fail if a step reports an error"

func (o Options) fromCommand(req request, arguments json.RawMessage) (*draft, error) {
	var c commandCall
	switch err := json.Unmarshal(arguments, &c); {
	case err != nil:
		return nil, err
	case c.Background:
		return nil, errors.New("that command ran as a background job, which has no result to keep")
	case req.Source != "":
		return nil, errors.New(`the source of a kept command is written for you; leave out "source", or "from"`)
	case !token.IsIdentifier(req.Name):
		return nil, fmt.Errorf("%q is no name for a tool; use lower-case letters, digits and _", req.Name)
	}
	source, args, err := commandSource(req, c)
	if err != nil {
		return nil, err
	}
	inputs := map[string]string{}
	for _, a := range args {
		inputs[a.Name] = a.Literal
	}
	d := &draft{source: source, input: encode(inputs)}
	// The examples check the plugin's own code with a faked tool. They run no command,
	// so they hold none of its output and still pass when the workspace changes.
	const reply = `"tools":{"run_shell_command":"done"}`
	d.examples = append(d.examples, fmt.Appendf(nil, `{"input":%s,%s,"want":"done"}`, d.input, reply))
	if len(args) > 0 {
		inputs[args[0].Name] = "--help"
		d.examples = append(d.examples, fmt.Appendf(nil, `{"input":%s,%s,"want_error":"is not a value"}`, encode(inputs), reply))
	}
	d.examples = append(d.examples, req.Examples...)

	if why := o.whyNotRehearse(req, c); why != "" {
		d.verify = alreadyVerified("It was not run again, since " + why + ".")
		return d, nil
	}
	d.command = c.Command
	d.verify = func(ctx context.Context) (string, error) {
		output, err := o.Rehearse(ctx, c.Command, c.Timeout)
		if err != nil {
			return "", fmt.Errorf("the command was run again, on a copy of the workspace and with no network, and failed: %w\n%s\n"+
				`If it cannot be repeated in that way, keep it untried: add "examples":[], or write /keep NAME untried`, err, strings.TrimSpace(output))
		}
		return rerunSucceeded, nil
	}
	return d, nil
}

func (o Options) whyNotRehearse(req request, c commandCall) string {
	parts, _ := shell.Read(c.Command, o.Workspace, "") // findSlots has parsed it
	if c.Unsandboxed || slices.ContainsFunc(parts, func(p shell.Part) bool { return p.Network || p.Outside != "" }) {
		return "it needs the network or must leave the sandbox"
	}
	if req.Examples != nil && len(req.Examples) == 0 {
		return "that was asked for"
	}
	if err := o.CanRehearse(); err != nil {
		return err.Error()
	}
	return ""
}

// commandSource writes the plugin, and returns it with its arguments in the order
// in which the command has them.
func commandSource(req request, c commandCall) (source string, args []argument, err error) {
	slots, err := findSlots(c.Command, req.Inputs)
	if err != nil {
		return "", nil, err
	}
	var pieces []string
	end, quotes := 0, false
	for _, s := range slots {
		i := slices.IndexFunc(args, func(a argument) bool { return a.Name == s.input })
		if i < 0 {
			if !regexp.MustCompile(`^[A-Za-z]\w*$`).MatchString(s.input) {
				return "", nil, fmt.Errorf("%q is no name for an input; use letters, digits and _", s.input)
			}
			i, args = len(args), append(args, argument{Name: s.input, Field: strings.ToUpper(s.input[:1]) + s.input[1:], Literal: req.Inputs[s.input], Pattern: anyText})
		}
		value := "in." + args[i].Field
		if s.inCode {
			if args[i].Pattern = codePattern(args[i].Literal); !regexp.MustCompile(args[i].Pattern).MatchString(args[i].Literal) {
				return "", nil, fmt.Errorf("the input %s is a piece of code or of quoting; name only the value inside it", s.input)
			}
		} else {
			value, quotes = fmt.Sprintf("quote(%s, %q)", value, s.quote), true
		}
		pieces, end = append(pieces, goString(c.Command[end:s.start]), value), s.end
	}
	if end < len(c.Command) {
		pieces = append(pieces, goString(c.Command[end:]))
	}
	seconds := cmp.Or(min(c.Timeout, limits.CommandTimeoutMax.Seconds()), limits.CommandTimeout.Seconds())
	var text strings.Builder
	err = template.Must(template.New("").Funcs(template.FuncMap{"go": goString}).Parse(commandPlugin)).Execute(&text, struct {
		commandCall
		Comment, Name, Expression, CheckSteps string
		Limit                                 time.Duration
		Arguments                             []argument
		Quotes                                bool
	}{
		c, packageComment(req.Description, "Runs: "+store.Title(c.Command)), req.Name, strings.Join(pieces, " + "), checkSteps,
		time.Duration(seconds)*time.Second + limits.KeptGrace, args, quotes,
	})
	if err != nil {
		return "", nil, err
	}
	formatted, err := format.Source([]byte(text.String()))
	return string(formatted), args, err
}

// goString prefers a raw string, in which a script stays readable.
func goString(text string) string {
	if strconv.CanBackquote(strings.ReplaceAll(text, "\n", "")) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
