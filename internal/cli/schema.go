package cli

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/builtin/jsonanswer"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// readSchema reads the file that --schema names.
func readSchema(path string) (*jsonanswer.Schema, error) {
	data, err := textfile.ReadBytes(path)
	var text json.RawMessage
	if err == nil {
		err = textfile.DecodeJSON(path, data, &text)
	}
	if err != nil {
		return nil, usageErrorf("--schema: %w", err)
	}
	schema, err := jsonanswer.NewSchema(text)
	if err != nil {
		return nil, usageErrorf("--schema: %s is not a usable JSON Schema: %w", path, err)
	}
	return schema, nil
}

// runWithSchema runs a turn and prints its answer only if that fits the schema. With
// --json the events are the output, and the exit code says whether it fits.
func (e *env) runWithSchema(ctx context.Context, session *app.Session, prompt llm.Message, schema *jsonanswer.Schema) error {
	session.Registry().Set("schema", nil, []tools.Hook{schema.Hook()})
	prompt.Note += schema.Note()
	done, _ := session.Run(ctx, prompt)
	switch done.Reason {
	case "completed":
	case "interrupted":
		return &exitError{code: exitInterrupted}
	default:
		return &exitError{code: exitFailed}
	}
	value, err := schema.Value(done.Text)
	if err == nil && !e.json {
		_, err = fmt.Fprintln(e.stdout, termtext.JSON(string(value)))
	}
	return err
}
