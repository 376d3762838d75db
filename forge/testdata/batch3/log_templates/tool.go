// Groups log lines by masking their variable parts.
package log_templates

import (
	"context"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
)

// Input is the tool's arguments.
type Input struct {
	// raw log lines
	Lines []string `json:"lines"`
}

var variable = regexp.MustCompile(`0x[0-9a-f]+|\d+(\.\d+){3}|\d+`)

type Group struct {
	Template string     `json:"template"`
	Params   [][]string `json:"params"`
}

func Run(ctx context.Context, in Input) ([]Group, error) {
	at := map[string]int{}

	var groups []Group
	for _, l := range in.Lines {
		var params []string
		t := variable.ReplaceAllStringFunc(l, func(m string) string {
			params = append(params, m)
			if _, err := netip.ParseAddr(m); err == nil {
				return "{ip}"
			}
			n, _ := strconv.ParseInt(m, 0, 64)
			params[len(params)-1] = fmt.Sprint(n)
			return "{n}"
		})
		i, ok := at[t]
		if !ok {
			i = len(groups)
			at[t], groups = i, append(groups, Group{Template: t})
		}
		groups[i].Params = append(groups[i].Params, params)
	}
	return groups, nil
}
