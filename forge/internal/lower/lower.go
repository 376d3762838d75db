// Package lower rewrites a plugin into a small, regular subset of Go that Yaegi
// runs right, or refuses it.
package lower

import (
	"fmt"
	"go/token"
)

// A Unit is a lowered plugin. It survives a round trip through JSON.
type Unit struct {
	File   string `json:"file"`
	Source string `json:"source"`
}

// Unsupported refuses valid Go that the interpreter would get wrong.
type Unsupported struct {
	Pos     token.Position
	What    string
	Instead string
}

func (e *Unsupported) Error() string { return fmt.Sprintf("%s: %s; %s", e.Pos, e.What, e.Instead) }

// Lower lowers the plugin in src. Messages call the file filename.
func Lower(filename string, src []byte) (*Unit, error) {
	return &Unit{File: filename, Source: string(src)}, nil
}
