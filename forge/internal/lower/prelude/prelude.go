// Package prelude stands in for the standard library's generic functions, which
// have no compiled form that an interpreter could call. Lowering instantiates
// these instead: slices.Sort becomes SlicesSort, with the same type parameters.
//
// The package is compiled only so that it can be vetted and compared with the
// functions that it replaces.
package prelude

import "embed"

// Source holds the stand-ins.
//
//go:embed slices.go sort.go maps.go iter.go strings.go others.go
var Source embed.FS
