package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/tools"
)

func (e *env) toolsCommand() *cobra.Command {
	list := &cobra.Command{
		Use: "list", Short: "List every registered tool", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return e.withSession(nil, func(session *app.Session) error {
				session.WaitMCP(cmd.Context())
				return e.listTools(session)
			})
		},
	}
	var input string
	call := &cobra.Command{
		Use: "call NAME", Short: "Call a tool by the same path as a model", Args: cobra.ExactArgs(1),
		Example: `  mentask tools call grep_search --input '{"pattern": "TODO"}'`,
		PreRunE: onlyByUser,
		RunE: func(cmd *cobra.Command, args []string) error {
			arguments, err := e.jsonInput(input)
			if err != nil {
				return &exitError{exitUsage, err}
			}
			return e.withSession(nil, func(session *app.Session) error {
				res := session.Call(cmd.Context(), args[0], arguments)
				// A plugin's result does not say what it changed, as a core tool's does.
				if tool, _ := session.Registry().Lookup(args[0]); tool.Layer == tools.Forged && !e.json {
					fmt.Fprint(e.stderr, termtext.Clean(res.Diff))
				}
				if err := e.printResult(res); err != nil || !res.IsError {
					return err
				}
				if cmd.Context().Err() != nil {
					return &exitError{code: exitInterrupted}
				}
				return &exitError{code: exitFailed}
			})
		},
	}
	call.Flags().StringVar(&input, "input", "", "the arguments: `JSON`, @FILE, or - for standard input")
	return group("tools", "List and call registered tools", list, call)
}

func (e *env) listTools(session *app.Session) error {
	type listed struct {
		Name        string          `json:"name"`
		Layer       tools.Layer     `json:"layer"`
		Description string          `json:"description"`
		Schema      json.RawMessage `json:"schema"`
	}
	var all []listed
	for _, t := range session.Registry().Tools() {
		all = append(all, listed{t.Name, t.Layer, t.Description, t.Schema})
	}
	return printList(e, all, "NAME LAYER DESCRIPTION", func(t listed) []string {
		return []string{t.Name, string(t.Layer), firstSentence(t.Description)}
	})
}

func (e *env) printResult(res tools.Result) error {
	if e.json {
		return e.printJSON(struct {
			Content string `json:"content"`
			IsError bool   `json:"is_error"`
			Diff    string `json:"diff,omitempty"`
		}{res.Content, res.IsError, res.Diff})
	}
	out := e.stdout
	if res.IsError {
		out = e.stderr
	}
	_, err := fmt.Fprintln(out, strings.TrimRight(termtext.Clean(res.Content), "\n"))
	return err
}
