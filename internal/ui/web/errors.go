package web

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/snapshot"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

// errorBody is the body of every error response.
type errorBody struct {
	Error string `json:"error"`
}

// report answers with err, if there is one.
func (s *Server) report(w http.ResponseWriter, r *http.Request, err error) {
	if err == nil {
		return
	}
	status := http.StatusInternalServerError
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	_, misconfigured := errors.AsType[*app.ConfigError](err)
	switch {
	case errors.Is(err, errSignIn):
		status = http.StatusUnauthorized
		w.Header().Set("WWW-Authenticate", "Bearer")
	case errors.Is(err, errRateLimited):
		status = http.StatusTooManyRequests
		w.Header().Set("Retry-After", fmt.Sprint(limits.SignInWindow.Seconds()))
	case tooLarge:
		status = http.StatusRequestEntityTooLarge
	case errors.Is(err, hub.ErrInvalid):
		status = http.StatusBadRequest
	case errors.Is(err, hub.ErrForbidden):
		status = http.StatusForbidden
	case errors.Is(err, hub.ErrNotFound), errors.Is(err, snapshot.ErrNothing):
		status = http.StatusNotFound
	case errors.Is(err, hub.ErrConflict):
		status = http.StatusConflict
	case misconfigured:
		status = http.StatusServiceUnavailable
	}
	text := s.hub.Workspace().Scrub(err.Error())
	if strings.Contains(r.Header.Get("Accept"), "text/html") {
		writeRefusal(w, status, text)
		return
	}
	writeJSON(w, status, errorBody{text})
}
