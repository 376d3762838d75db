package web

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

// events serves a conversation as server-sent events.
func (s *Server) events(w http.ResponseWriter, r request) error {
	after, err := strconv.ParseInt(cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("after"), "0"), 10, 64)
	if err != nil || after < 0 {
		return fmt.Errorf("%w: Last-Event-ID and after take the id of an event", hub.ErrInvalid)
	}
	c, err := s.hub.Conversation(r.Context(), r.who, r.PathValue("id"))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	stillSignedIn := func() error { _, err := s.access.identify(r.Request); return err }
	// However it ends, the client connects again and is then told what is wrong.
	_ = c.Follow(r.Context(), after, &stream{w: w, control: http.NewResponseController(w), check: stillSignedIn})
	return nil
}

// stream is a [hub.Follower] that writes to one client.
type stream struct {
	w       io.Writer
	control *http.ResponseController
	// check runs before each batch of events, so that a removed principal gets no more.
	check   func() error
	inBatch bool
}

func (s *stream) Event(number int64, data []byte) error {
	if !s.inBatch {
		if err := s.check(); err != nil {
			return err
		}
		s.inBatch = true
	}
	return s.write("id: %d\ndata: %s\n\n", number, data)
}

func (s *stream) Idle() error {
	if !s.inBatch {
		if err := cmp.Or(s.check(), s.write(": still here\n\n")); err != nil {
			return err
		}
	}
	s.inBatch = false
	return s.control.Flush()
}

func (s *stream) write(format string, args ...any) error {
	_ = s.control.SetWriteDeadline(time.Now().Add(limits.StreamStall)) // every connection of this server supports deadlines
	_, err := fmt.Fprintf(s.w, format, args...)
	return err
}
