package web

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

const apiPrefix = "/api/v1"

// route is one operation of the API. The same list serves it and describes it.
type route struct {
	method, path, summary string
	// query names the parameters of the URL's query.
	query []string
	// in and out are the types of the bodies. Out is nil for an event stream.
	in, out reflect.Type
	status  int
	serve   func(http.ResponseWriter, request) error
}

// none is the type of an empty request or response body.
type none struct{}

// newRoute makes a route whose bodies are JSON. An empty body is the zero In.
func newRoute[In, Out any](method, path, summary string, status int, handle func(request, In) (Out, error), query ...string) route {
	limit := int64(limits.RequestBytes)
	if reflect.TypeFor[In]() == reflect.TypeFor[hub.Prompt]() {
		limit = limits.PromptBytes
	}
	serve := func(w http.ResponseWriter, r request) error {
		var in In
		if err := readJSON(w, r.Request, limit, &in); err != nil {
			return err
		}
		out, err := handle(r, in)
		if err == nil {
			writeJSON(w, status, out)
		}
		return err
	}
	return route{method, path, summary, query, reflect.TypeFor[In](), reflect.TypeFor[Out](), status, serve}
}

func readJSON(w http.ResponseWriter, r *http.Request, limit int64, into any) error {
	if r.ContentLength > limit {
		return fmt.Errorf("the limit is %d MB: %w", limit>>20, &http.MaxBytesError{Limit: limit})
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(limits.RequestTime)) // every connection of this server supports deadlines
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	_ = control.SetReadDeadline(time.Time{})
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("%w: the body is not the JSON that this route takes: %w", hub.ErrInvalid, err)
	}
	return nil
}

// ownerOnly refuses everyone but the owner.
func ownerOnly[In, Out any](handle func(request, In) (Out, error)) func(request, In) (Out, error) {
	return func(r request, in In) (out Out, err error) {
		if !r.who.IsOwner() {
			return out, fmt.Errorf("%w: only the owner can do that", hub.ErrForbidden)
		}
		return handle(r, in)
	}
}

// inConversation finds the caller's conversation that the path names.
func inConversation[In, Out any](s *Server, handle func(request, *hub.Conversation, In) (Out, error)) func(request, In) (Out, error) {
	return func(r request, in In) (out Out, err error) {
		c, err := s.hub.Conversation(r.Context(), r.who, r.PathValue("id"))
		if err != nil {
			return out, err
		}
		return handle(r, c, in)
	}
}

// inSession runs handle in a temporary session of the caller's, which has no
// conversation.
func inSession[In, Out any](s *Server, handle func(request, *app.Session, In) (Out, error)) func(request, In) (Out, error) {
	return func(r request, in In) (out Out, err error) {
		err = s.hub.WithSession(r.who, func(session *app.Session) (err error) {
			out, err = handle(r, session, in)
			return err
		})
		return out, err
	}
}

// orEmpty makes a nil list an empty one, so that its JSON is an array.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

// asConflict wraps a non-nil error in [hub.ErrConflict]: it is due to the workspace's
// state, and is not a server error.
func asConflict(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", hub.ErrConflict, err)
}

// fingerprint hashes what a person was shown, so that their approval covers exactly
// that.
func fingerprint[T any](shown T) string {
	data, _ := json.Marshal(shown) // it was sent as JSON
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

var errChanged = fmt.Errorf("%w: it has changed since it was shown; open it again", hub.ErrConflict)
