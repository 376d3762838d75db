// Matches request paths against route patterns through middleware.
package route_matcher

import (
	"context"
	"fmt"
	"path"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// route patterns
	Routes []string `json:"routes"`
	// paths to look up
	Paths []string `json:"paths"`
}

type Handler interface{ Serve(p string) string }

type HandlerFunc func(string) string

func (f HandlerFunc) Serve(p string) string { return f(p) }

type router []string

func (r router) Serve(p string) string {
	segs := strings.Split(p, "/")
routes:
	for _, pattern := range r {
		want := strings.Split(pattern, "/")
		params := map[string]string{}
		for i, w := range want {
			switch {
			case i >= len(segs):
				continue routes
			case w == "*":
				return fmt.Sprint(pattern, " ", segs[i:])
			case strings.HasPrefix(w, ":"):
				params[w[1:]] = segs[i]
			case w != segs[i]:
				continue routes
			}
		}
		if len(want) == len(segs) {
			return fmt.Sprint(pattern, " ", params)
		}
	}
	return "404"
}

func Run(ctx context.Context, in Input) ([]string, error) {

	var h Handler = router(in.Routes)
	for _, rewrite := range []func(string) string{path.Clean, strings.ToLower} {
		next := h
		h = HandlerFunc(func(p string) string { return next.Serve(rewrite(p)) })
	}

	var out []string
	for _, p := range in.Paths {
		out = append(out, h.Serve(p))
	}
	return out, nil
}
