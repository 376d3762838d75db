package web

import (
	"slices"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/builtin/routine"
)

func routines(r request, s *app.Session, _ none) ([]app.Routine, error) {
	return orEmpty(s.Routines(r.Context())), nil
}

// routinesOf returns the routines of the plugin that the path names.
func routinesOf(r request, s *app.Session) []app.Routine {
	return orEmpty(slices.DeleteFunc(s.Routines(r.Context()), func(e app.Routine) bool { return e.Name != r.PathValue("name") }))
}

// routinesDigest is the [fingerprint] of routines without their counts of runs, which
// acceptance does not cover.
func routinesDigest(list []app.Routine) string {
	var shown []routine.Routine
	for _, e := range list {
		shown = append(shown, e.Routine)
	}
	return fingerprint(shown)
}

type acceptRequest struct {
	// Digest is the plugin's routines_digest.
	Digest string `json:"digest"`
}

func acceptRoutines(r request, s *app.Session, in acceptRequest) (none, error) {
	if in.Digest != routinesDigest(routinesOf(r, s)) {
		return none{}, errChanged
	}
	_, err := s.AcceptRoutines(r.Context(), r.PathValue("name"))
	return none{}, asConflict(err)
}

func (s *Server) removeRoutines(r request, session *app.Session, _ none) (none, error) {
	if _, err := s.namedPlugin(r); err != nil {
		return none{}, err
	}
	return none{}, asConflict(session.RemoveRoutines(r.Context(), r.PathValue("name")))
}
