package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Parse reads a script, in which file names are relative to dir.
//
// These lines each make a reply:
//
//	say TEXT           a final answer; TEXT may be a quoted Go string
//	call TOOL JSON     a call; the JSON string "@@FILE" stands for that file's text
//	status CODE BODY   an HTTP error
//
// These add to the reply above:
//
//	also TOOL JSON     another call in the same step
//	text TEXT          text beside the calls
//	finish REASON      see [Reply.Finish]
//	hang               see [Reply.Hang]
//
// These apply to the request that the next reply answers:
//
//	expect REGEXP      what is new in it must match
//	reject REGEXP      and must not match
//	cp FROM TO         copy a file when it arrives, as a user who saves one
func Parse(script, dir string) ([]Reply, error) {
	var replies []Reply
	var next Reply
	for n, line := range strings.Split(script, "\n") {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if verb == "" || verb[0] == '#' {
			continue
		}
		if verb == "say" || verb == "call" || verb == "status" {
			replies, next = append(replies, next), Reply{}
		}
		target := &next
		if verb != "expect" && verb != "reject" && verb != "cp" && len(replies) > 0 {
			target = &replies[len(replies)-1]
		}
		if err := target.apply(verb, rest, dir); err != nil {
			return nil, fmt.Errorf("line %d: %w", n+1, err)
		}
	}
	if next.Expect != nil || next.Reject != nil || next.Before != nil {
		return nil, errors.New("the last lines are followed by no reply")
	}
	return replies, nil
}

func (r *Reply) apply(verb, rest, dir string) (err error) {
	first, second, _ := strings.Cut(rest, " ")
	switch verb {
	case "say", "text":
		if r.Text = rest; strings.HasPrefix(rest, `"`) {
			r.Text, err = strconv.Unquote(rest)
		}
	case "call", "also":
		second, err = inlineFiles(second, dir)
		r.Calls = append(r.Calls, Call{first, second})
	case "status":
		r.Text = second
		r.Status, err = strconv.Atoi(first)
	case "finish":
		r.Finish = rest
	case "hang":
		r.Hang = true
	case "expect":
		r.Expect = append(r.Expect, rest)
	case "reject":
		r.Reject = append(r.Reject, rest)
	case "cp":
		r.Before = then(r.Before, func() error { return copyFile(filepath.Join(dir, first), filepath.Join(dir, second)) })
	default:
		err = fmt.Errorf("unknown word %q", verb)
	}
	return err
}

func then(first, second func() error) func() error {
	return func() error {
		if first != nil {
			if err := first(); err != nil {
				return err
			}
		}
		return second()
	}
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o666)
}

func inlineFiles(args, dir string) (out string, err error) {
	out = regexp.MustCompile(`"@@[^"]+"`).ReplaceAllStringFunc(args, func(ref string) string {
		text, readErr := os.ReadFile(filepath.Join(dir, ref[3:len(ref)-1]))
		if readErr != nil {
			err = readErr
		}
		quoted, _ := json.Marshal(string(text))
		return string(quoted)
	})
	return out, err
}
