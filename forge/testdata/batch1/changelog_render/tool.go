// Renders conventional commits as a changelog.
package changelog_render

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"text/template"
)

// Input is the tool's arguments.
type Input struct {
	// commit subjects
	Commits []string `json:"commits"`
}

type Commit struct {
	Scope, Subject string
	Breaking       bool
}

func (c Commit) Label() string { return cmp.Or(c.Scope, "core") }

var subject = regexp.MustCompile(`^(\w+)(?:\((\w+)\))?(!)?: (.+)$`)

const layout = `{{range $kind, $list := .}}## {{upper $kind}} ({{len $list}})
{{range $list}}- {{.Label}}: {{.Subject}}{{if .Breaking}} [BREAKING]{{end}}
{{end}}{{end}}`

func Run(ctx context.Context, in Input) (string, error) {
	groups := make(map[string][]Commit)
	for _, s := range in.Commits {
		if m := subject.FindStringSubmatch(s); m != nil {
			groups[m[1]] = append(groups[m[1]], Commit{m[2], m[4], m[3] != ""})
		}
	}
	t, err := template.New("log").Funcs(template.FuncMap{"upper": strings.ToUpper}).Parse(layout)
	if err != nil {
		return "", err
	}

	var sb strings.Builder
	err = t.Execute(&sb, groups)
	return sb.String(), err
}
