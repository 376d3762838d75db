// Flushes a recorder through a wrapper that only has Unwrap.
package handler_unwrap

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
)

type Input struct{ N int }

type Spy struct {
	http.ResponseWriter
	code int
}

func (s *Spy) WriteHeader(c int)           { s.code = c; s.ResponseWriter.WriteHeader(c) }
func (s *Spy) Unwrap() http.ResponseWriter { return s.ResponseWriter }

type H func(string) string

func (h H) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, direct := w.(http.Flusher)
	w.WriteHeader(201)
	fmt.Fprint(w, h(r.PathValue("id")), direct, http.NewResponseController(w).Flush())
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	mux, rec := http.NewServeMux(), httptest.NewRecorder()
	mux.Handle("GET /x/{id}", H(strings.ToUpper))
	s, req := &Spy{ResponseWriter: rec}, httptest.NewRequest("GET", "/x/ab", nil)
	mux.ServeHTTP(s, req)
	h, pat := mux.Handler(req)
	p(s.code, rec.Flushed, rec.Body, pat, h.(H)("q"), fmt.Sprintf("%T", h))
	return out, nil
}
