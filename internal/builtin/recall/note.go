package recall

import (
	_ "embed" // for the note
	"encoding/json"
	"fmt"
	"go/parser"
	"go/token"
	"strings"
	"text/template"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/store"
)

//go:embed note.txt
var noteText string

// Note tells the model how an earlier turn was done. CanKeep says that the model
// may forge, and record is the plugin's, if the job has one.
func Note(job store.Job, canKeep bool, record string) string {
	args := argumentsOf(job.Call)
	facts := struct {
		Prompt, Plugin, Record, Command, Program, Input, Handle string
		// Elsewhere lists the values of the prompt in the part of a command that is not shown.
		Elsewhere      string
		CanKeep, Alone bool
	}{Prompt: shown(job.Prompt), Record: record, Handle: Handle(job), CanKeep: canKeep, Alone: job.Alone}
	switch {
	case job.Plugin.Tool != "":
		facts.Plugin, facts.Input = job.Plugin.Tool, shown(string(job.Plugin.Input))
	case job.Call.Tool == Program:
		facts.Program, facts.Input = programName(args.Source), shown(string(orEmpty(args.Input)))
	default:
		facts.Command = shown(args.Command)
		for _, value := range Values(job.Prompt) {
			if strings.Contains(args.Command, value) && !strings.Contains(facts.Command, value) {
				facts.Elsewhere += " " + shown(value)
			}
		}
	}
	var b strings.Builder
	_ = template.Must(template.New("").Parse(noteText)).Execute(&b, facts) // its fields are those above
	return strings.TrimSpace(b.String())
}

// Summary tells the user what was recalled.
func Summary(job store.Job) string {
	how := fmt.Sprintf("a command (%s)", Handle(job))
	if job.Plugin.Tool != "" {
		how = job.Plugin.Tool
	} else if job.Call.Tool == Program {
		how = fmt.Sprintf("the program %s (%s)", programName(argumentsOf(job.Call).Source), Handle(job))
	}
	return fmt.Sprintf("like %q of %s, done by %s", store.Title(job.Prompt), job.Started.Format(time.DateOnly), how)
}

// shown cuts earlier text to size, and keeps it from closing the note that holds it.
func shown(text string) string {
	return strings.ReplaceAll(clip(text, limits.RecallShownBytes), "mentask>", "mentask >")
}

func orEmpty(input json.RawMessage) json.RawMessage {
	if len(input) == 0 {
		return json.RawMessage("{}")
	}
	return input
}

// programName gives a program's package name, and the start of its comment.
func programName(source string) string {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly|parser.ParseComments)
	if err != nil {
		return "main"
	}
	if about := store.Title(file.Doc.Text()); about != "" {
		return fmt.Sprintf("%s %q", file.Name.Name, shown(about))
	}
	return file.Name.Name
}
