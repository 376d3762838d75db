// Package modeltest is a scripted Chat Completions server for tests. It is as
// strict as the strictest real service: it rejects a call without its result, a
// result without its call, and a history whose earlier part has changed.
package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Reply is the answer to one request.
type Reply struct {
	Text, Reasoning string
	Calls           []Call
	// Expect and Reject are patterns that what is new in the request must and
	// must not match.
	Expect, Reject []string
	// Before runs when the request has arrived.
	Before func() error
	// Status, if set, answers with that HTTP error and Text as its body.
	Status int
	// Finish replaces the finish reason. "none" ends the stream without one.
	Finish string
	// Hang keeps the stream open after the text, until the client leaves.
	Hang bool
}

// Call is a tool call. Arguments need not be valid JSON.
type Call struct{ Name, Arguments string }

// Server plays replies in order.
type Server struct {
	// URL is the base URL for the model "compat:test".
	URL string

	http   *httptest.Server
	closed chan struct{}

	mu       sync.Mutex
	replies  []Reply
	answer   func(Request) Reply
	requests []Request
	prefixes prefixes
	faults   []error
}

// Start listens on loopback.
func Start(replies ...Reply) *Server {
	s := &Server{replies: replies, prefixes: prefixes{}, closed: make(chan struct{})}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL + "/v1"
	return s
}

// Close stops the server.
func (s *Server) Close() {
	close(s.closed)
	s.http.Close()
}

// Add appends replies to the script.
func (s *Server) Add(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = append(s.replies, replies...)
}

// Answer sets the function that replies once the script has run out. Such requests are
// not kept.
func (s *Server) Answer(f func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = f
}

// Requests returns those that the script has answered.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Err reports rejected requests, unmet expectations and unused replies.
func (s *Server) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.replies) > 0 {
		return errors.Join(append(s.faults, fmt.Errorf("%d scripted replies were never asked for", len(s.replies)))...)
	}
	return errors.Join(s.faults...)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet && r.URL.Path == "/v1/models" {
		fmt.Fprint(w, `{"object":"list","data":[{"id":"test","object":"model"}]}`)
		return
	}
	if r.URL.Path != "/v1/chat/completions" {
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client was killed while it sent
	}
	req, reply, err := s.next(body)
	if err == nil && reply.Before != nil {
		err = reply.Before()
	}
	switch {
	case err != nil:
		s.mu.Lock()
		s.faults = append(s.faults, err)
		s.mu.Unlock()
		w.WriteHeader(http.StatusBadRequest)
		message, _ := json.Marshal(err.Error())
		fmt.Fprintf(w, `{"error":{"message":%s,"type":"invalid_request_error"}}`, message)
	case reply.Status != 0:
		http.Error(w, reply.Text, reply.Status)
	default:
		if stream(w, req, reply); reply.Hang {
			select {
			case <-r.Context().Done():
			case <-s.closed:
			}
		}
	}
}

func (s *Server) next(body []byte) (Request, Reply, error) {
	req := Request{Body: body}
	if err := json.Unmarshal(body, &req); err != nil {
		return req, Reply{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := errors.Join(checkPairs(req.Messages), s.prefixes.check(req)); err != nil {
		return req, Reply{}, err
	}
	if len(s.replies) == 0 {
		if s.answer == nil {
			return req, Reply{}, fmt.Errorf("the script has no reply to:\n%s", req.New())
		}
		return req, s.answer(req), nil
	}
	reply := s.replies[0]
	s.replies, s.requests = s.replies[1:], append(s.requests, req)
	for i, pattern := range slices.Concat(reply.Expect, reply.Reject) {
		found, err := regexp.MatchString("(?m)"+pattern, req.New())
		if want := i < len(reply.Expect); err != nil || found != want {
			return req, reply, errors.Join(err, fmt.Errorf("request %d: match of %#q is %t in:\n%s", len(s.requests), pattern, found, req.New()))
		}
	}
	return req, reply, nil
}

func stream(w http.ResponseWriter, req Request, reply Reply) {
	w.Header().Set("Content-Type", "text/event-stream")
	chunk := func(delta any, rest string) {
		data, _ := json.Marshal(delta)
		fmt.Fprintf(w, "data: {\"object\":\"chat.completion.chunk\",\"choices\":[{\"index\":0,\"delta\":%s%s}\n\n", data, rest)
	}
	if reply.Reasoning != "" {
		chunk(map[string]string{"reasoning_content": reply.Reasoning}, "}]")
	}
	for word := range strings.SplitAfterSeq(reply.Text, " ") {
		chunk(map[string]string{"role": "assistant", "content": word}, "}]")
	}
	finish := "stop"
	for i, c := range reply.Calls {
		finish = "tool_calls"
		call := WireCall{Index: i, ID: fmt.Sprintf("call_%d_%d", len(req.Messages), i), Type: "function"}
		call.Function.Name, call.Function.Arguments = c.Name, c.Arguments
		chunk(map[string][]WireCall{"tool_calls": {call}}, "}]")
	}
	if reply.Hang || reply.Finish == "none" {
		http.NewResponseController(w).Flush()
		return
	}
	if reply.Finish != "" {
		finish = reply.Finish
	}
	chunk(struct{}{}, fmt.Sprintf(`,"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":10}`, finish, len(req.Body)/4))
	fmt.Fprint(w, "data: [DONE]\n\n")
}
