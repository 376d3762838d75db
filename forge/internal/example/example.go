// Package example reads a plugin's examples and compares a call's outcome with them.
package example

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// File is the name of the examples beside tool.go.
const File = "examples.json"

// Example is one call and what it should give. With nothing wanted, it only
// has to succeed.
type Example struct {
	Name string `json:"name,omitempty"`
	// Hook is the event or the seam whose function is called, in place of Run.
	Hook  string          `json:"hook,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
	// Workspace runs it in a copy of the workspace, in place of an empty scratch folder.
	Workspace bool `json:"workspace,omitempty"`
	// Files are written to that folder. One that starts with #! is executable.
	Files map[string]string `json:"files,omitempty"`
	// Tools are replies to host.Call, by the tool's name, and to "host.Ask" and "host.Get".
	Tools     map[string]string `json:"tools,omitempty"`
	Want      json.RawMessage   `json:"want,omitempty"`
	WantError *string           `json:"want_error,omitempty"`
	// WantFiles are files as the call must leave them. Nil means that the file must not exist.
	WantFiles map[string]*string `json:"want_files,omitempty"`
}

// Parse reads a list of examples, saved in any form that an editor may give it.
func Parse(data []byte) ([]Example, error) {
	if text, err := textfile.Decode(data); err == nil && textfile.BlankJSON(text) {
		return nil, nil
	}
	var list []Example
	var keys []map[string]json.RawMessage
	for _, into := range []any{&list, &keys} {
		if err := textfile.DecodeJSON(File, data, into); err != nil {
			return nil, fault.New(fault.Check, "%v", err).About(fault.Examples)
		}
	}
	for i, e := range list {
		if err := e.validate(keys[i]); err != nil {
			return nil, fault.New(fault.Check, "%s: example %d: %v", File, i+1, err).About(fault.Examples)
		}
	}
	return list, nil
}

func (e *Example) validate(keys map[string]json.RawMessage) error {
	if keys == nil {
		return errors.New(`write it as {"input": {…}, "want": …}`)
	}
	// A misspelt "want" would make an example that cannot fail.
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !slices.Contains([]string{"name", "hook", "input", "workspace", "files", "tools", "want", "want_error", "want_files"}, strings.ToLower(key)) {
			return fmt.Errorf(`unknown key %q; an example has "input", then "want" or "want_error", and may have "files", "want_files" and "workspace"`, key)
		}
	}
	if e.Want != nil && string(e.Want) != "null" && e.WantError != nil && *e.WantError != "" {
		return errors.New(`it has both "want" and "want_error"; keep one`)
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(e.Files)), maps.Keys(e.WantFiles)) {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the file %q would lie outside the scratch folder; use a relative path that stays inside", name)
		}
	}
	return nil
}

// Format writes examples one a line, which keeps diffs of the file small.
func Format(list []Example) []byte {
	out := []byte("[")
	for i, e := range list {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(out, "\n  "...), e.String()...)
	}
	return append(out, "\n]\n"...)
}

func (e Example) String() string { return compact(e) }

// Arguments is the input, where none means an empty object.
func (e *Example) Arguments() json.RawMessage {
	if len(e.Input) == 0 || string(e.Input) == "null" {
		return json.RawMessage("{}")
	}
	return e.Input
}

// WantsError reports whether the call should fail. Models fill in every key
// that they are shown, so an empty want_error beside a want means nothing.
func (e *Example) WantsError() bool {
	return e.WantError != nil && (*e.WantError != "" || e.Want == nil)
}

// ChecksResult reports whether the example says what a call that succeeds must give.
func (e *Example) ChecksResult() bool {
	return !e.WantsError() && (e.Want != nil || len(e.WantFiles) > 0)
}

// Entry returns the function that the example calls.
func (e *Example) Entry(spec *check.Spec) (string, error) {
	others := spec.Extensions()
	switch {
	case e.Hook == "" && spec.IsTool():
		return "Run", nil
	case e.Hook == "" && len(others) == 1:
		return others[0], nil
	}
	for _, name := range others {
		if strings.EqualFold(name, e.Hook) {
			return name, nil
		}
	}
	return "", fault.New(fault.Check, `"hook" is %q; it must name one of the plugin's hooks or seams: %s`, e.Hook, strings.ToLower(fmt.Sprint(others))).About(fault.Hooks)
}

// Same reports whether both make the same call and expect the same of it.
func (e *Example) Same(other Example) bool {
	a := *e
	a.Name, other.Name = "", ""
	return Equal([]byte(a.String()), []byte(other.String()))
}

// Compare says how an outcome differs from what the example wants, if it does.
func (e *Example) Compare(result json.RawMessage, failure error) error {
	stage := fault.StageOf(failure)
	switch {
	case failure != nil && e.WantsError() && (stage == fault.Run || stage == fault.Input):
		if strings.Contains(failure.Error(), *e.WantError) {
			return nil
		}
		return fault.New(fault.Run, "want an error containing %q, got: %v", *e.WantError, failure)
	case failure != nil:
		return failure
	case e.WantsError():
		return fault.New(fault.Run, "want an error containing %q, got the result %s", *e.WantError, Excerpt(result))
	case e.Want != nil && !Equal(result, e.Want):
		return fault.New(fault.Run, "got %s, want %s%s", Excerpt(result), Excerpt(e.Want), firstDifference("", decode(result), decode(e.Want)))
	}
	return nil
}

// Equal compares JSON by value: key order, spacing and 2 against 2.0 do not count.
func Equal(a, b json.RawMessage) bool { return reflect.DeepEqual(decode(a), decode(b)) }

// Excerpt shortens JSON for a message.
func Excerpt(data json.RawMessage) string { return fault.Shorten(Readable(data)) }
