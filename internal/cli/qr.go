package cli

import (
	"fmt"
	"strings"

	"rsc.io/qr"
)

// drawQR draws two rows of the code in each line. With colour it is black on
// white whatever the terminal's theme, as scanners need.
func drawQR(code *qr.Code, colour bool) string {
	const margin = 2
	var out strings.Builder
	for y := -margin; y < code.Size+margin; y += 2 {
		var line strings.Builder
		for x := -margin; x < code.Size+margin; x++ {
			switch top, bottom := code.Black(x, y), code.Black(x, y+1); {
			case top && bottom:
				line.WriteString("█")
			case top:
				line.WriteString("▀")
			case bottom:
				line.WriteString("▄")
			default:
				line.WriteString(" ")
			}
		}
		if colour {
			fmt.Fprintf(&out, "\x1b[30;107m%s\x1b[m\n", &line)
		} else {
			fmt.Fprintln(&out, &line)
		}
	}
	return out.String()
}
