// Package limits holds every bound in mentask, each with its reason.
package limits

const (
	// ResultBytes caps a tool result: about 12,000 tokens, so that one call
	// cannot flood the context.
	ResultBytes = 50_000
	// CallDepth is how deep tools may call tools. It is enough for a plugin
	// that composes plugins, and stops one that calls itself.
	CallDepth = 4
)
