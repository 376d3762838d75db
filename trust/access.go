// Package trust decides what may run: it holds the user's approvals and the
// permission gate that every tool call passes.
package trust

import (
	"context"
	"errors"
)

// ErrRefused is wrapped by every error with which the gate says no. A question
// that was interrupted is no refusal.
var ErrRefused = errors.New("refused")

// Mode is how much the agent may do unasked.
type Mode string

// The modes, from the strictest.
const (
	ReadOnly Mode = "readonly"
	Manual   Mode = "manual"
	Auto     Mode = "auto"
	Full     Mode = "full"
)

// Access says what a call would touch. A tool states it and the gate judges it.
// The zero value is a call that only computes.
type Access struct {
	// Reads and Writes are paths, absolute or relative to the workspace.
	Reads, Writes []string
	// Command is a shell command line.
	Command string
	// Unsandboxed asks to run Command outside the sandbox.
	Unsandboxed bool
	// Hosts are reached over the network.
	Hosts []string
	// Capabilities are those of plugin code that the call runs or saves.
	Capabilities []string
	// Risky, when set, is the reason why the call is a risky act, such as
	// "calls an MCP server".
	Risky string
	// Confirm, when set, is a reason to ask in every mode, whatever the rules allow.
	Confirm string
	// NeedsTrust is set for a call that works only in a trusted folder.
	NeedsTrust bool
	// Diff and Source are shown to whoever is asked.
	Diff, Source string
	// Digest identifies the saved code that the call runs. Answering "always"
	// then allows the tool for as long as it has that digest.
	Digest string
}

// Request is a call as the gate sees it.
type Request struct {
	Tool   string
	CallID string
	// Session is the conversation that makes the call, and Principal whom it works for.
	Session, Principal string
	Access             Access
	// ByUser is set when the user typed the call, which is itself their yes.
	ByUser bool
	// Inner is set for a call that a tool makes. The user's yes to that tool then
	// covers edits and commands, but no risky act, which they did not see.
	Inner bool
	// ReadOnly judges the call as in [ReadOnly] mode, whatever the gate's mode.
	ReadOnly bool
	// Opens, if set, asks only to open one thing to the sandboxed command in Access,
	// which has been allowed already. It is written as a rule: net(HOST:PORT),
	// listen(PORT), read(PATH) or write(GLOB).
	Opens string
}

// Grant holds the terms on which a call was allowed.
type Grant struct {
	// Unsandboxed lets a command run outside the sandbox.
	Unsandboxed bool
	// ReadOnly is set when the call can change nothing. A command then runs in
	// the read-only sandbox.
	ReadOnly bool
	// Git lets a sandboxed command write to .git, less its settings and hooks.
	Git bool
	// Private lets the call reach a host that it names by a private address.
	Private bool
}

// Question asks the user to approve a call.
type Question struct {
	Request
	// Reason says why the gate asks.
	Reason string
	// Rules are saved by answering "always". With none, that is not on offer.
	Rules []string
	// TrustFolder is set when a yes also trusts the workspace.
	TrustFolder bool
}

// Answer is the user's reply to a [Question]. The zero value is no.
type Answer struct {
	Allow, Always bool
	// Instructions go to the model with a refusal.
	Instructions string
}

// Asker puts a question to the user.
type Asker func(context.Context, Question) (Answer, error)

// Rule is one permission rule. Deny beats ask beats allow.
type Rule struct {
	// Effect is "allow", "ask" or "deny".
	Effect string `json:"effect"`
	// Text is a tool's name, or shell(…), read(…), write(…), net(…) or listen(…).
	Text string `json:"rule"`
	// Origin says where the rule was written.
	Origin string `json:"origin"`
}
