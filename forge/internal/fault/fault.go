// Package fault is the error that every stage of the forge returns.
package fault

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
)

// Stage says how far a plugin got.
type Stage string

// The stages, in the order in which a plugin meets them.
const (
	Parse Stage = "parse"
	Check Stage = "check"
	// Unsupported is valid Go that the chosen engine cannot run. Nothing ran.
	Unsupported Stage = "unsupported"
	Trust       Stage = "trust"
	Input       Stage = "input"
	Run         Stage = "run"
	Limit       Stage = "limit"
)

// Topic is a part of the plugin format's guide.
type Topic string

// The topics, named as the guide's headings.
const (
	Format       Topic = "format"
	Imports      Topic = "imports"
	Capabilities Topic = "capabilities"
	Files        Topic = "files"
	Examples     Topic = "examples"
	Hooks        Topic = "hooks"
)

// Error is a failure at one stage.
type Error struct {
	Stage   Stage
	Message string
	// Topic is empty where the guide would not help.
	Topic Topic
}

// About sets the topic.
func (e *Error) About(topic Topic) *Error {
	e.Topic = topic
	return e
}

// TopicOf returns the topic of err, if it has one.
func TopicOf(err error) Topic {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Topic
	}
	return ""
}

func (e *Error) Error() string { return e.Message }

// New formats an error of a stage.
func New(stage Stage, format string, args ...any) *Error {
	return &Error{Stage: stage, Message: fmt.Sprintf(format, args...)}
}

// StageOf returns the stage of err. One that names none happened while running.
func StageOf(err error) Stage {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Stage
	}
	return Run
}

// Shorten cuts text that is too long to quote in a message.
func Shorten(text string) string {
	if len(text) > limits.PluginProblemBytes {
		return strings.ToValidUTF8(text[:limits.PluginProblemBytes], "") + "…"
	}
	return text
}

// Size writes a limit in bytes the way that it is configured.
func Size(bytes int64) string {
	switch {
	case bytes >= 1<<30 && bytes%(1<<30) == 0:
		return fmt.Sprintf("%d GB", bytes>>30)
	case bytes >= 1<<20 && bytes%(1<<20) == 0:
		return fmt.Sprintf("%d MB", bytes>>20)
	case bytes >= 1<<10 && bytes%(1<<10) == 0:
		return fmt.Sprintf("%d kB", bytes>>10)
	}
	return fmt.Sprintf("%d bytes", bytes)
}
