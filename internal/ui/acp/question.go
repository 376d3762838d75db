package acp

import (
	"cmp"
	"context"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mentask-go/mentask/internal/sys/termtext"
)

// askUser shows a question from the model or from an MCP server as a form with one
// field.
func (v *view) askUser(ctx context.Context, question string, options []string) (string, error) {
	const field = "answer"
	v.mu.Lock()
	session := v.id
	v.mu.Unlock()
	reply, err := v.editor.CreateElicitation(ctx, sdk.CreateElicitationRequest{Form: &sdk.CreateElicitationForm{
		Mode: "form", Message: termtext.Clean(question), Session: &sdk.ElicitationSessionScope{SessionId: session},
		RequestedSchema: sdk.ElicitationSchema{Type: "object", Properties: map[string]sdk.ElicitationPropertySchema{
			field: {String: &sdk.ElicitationPropertySchemaString{Type: "string", Title: new("Answer"), Enum: options}},
		}},
	}})
	if err != nil || reply.Accept == nil || reply.Accept.Content[field].String == nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	return string(*reply.Accept.Content[field].String), nil
}
