package gemini

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"sync"

	"google.golang.org/genai"

	"github.com/mentask-go/mentask/internal/provider/wire"
)

// New returns the adapter for an endpoint. It opens no connection.
func New(ctx context.Context, e wire.Endpoint) (Adapter, error) {
	defer hushKeyWarning()()
	// The SDK fills whatever is left empty here from the environment.
	client, err := genai.NewClient(ctx, &genai.ClientConfig{
		Backend:    genai.BackendGeminiAPI,
		APIKey:     cmp.Or(e.Key, "none"),
		HTTPClient: &http.Client{Transport: e.HTTP},
		// v1, the default, lacks the -latest aliases and the preview models.
		HTTPOptions: genai.HTTPOptions{BaseURL: e.BaseURL, APIVersion: "v1beta"},
	})
	if err != nil {
		return Adapter{}, errors.New("the Gemini client refuses its settings") // its own message prints the key
	}
	return Adapter{Endpoint: e, models: client.Models}, nil
}

var hushing sync.Mutex

// hushKeyWarning keeps one line off the standard logger until it is undone. If
// both of its key variables are set, the SDK announces which one it will use,
// even when it uses neither; the line is false and would garble the screen.
func hushKeyWarning() (undo func()) {
	hushing.Lock()
	before := log.Writer()
	log.SetOutput(keyWarningFilter{before})
	return func() {
		log.SetOutput(before)
		hushing.Unlock()
	}
}

type keyWarningFilter struct{ io.Writer }

func (f keyWarningFilter) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("GOOGLE_API_KEY")) {
		return len(line), nil
	}
	return f.Writer.Write(line)
}
