package guest

import _ "embed" // for Source

// Source is guest.go, for native builds.
//
//go:embed guest.go
var Source string
