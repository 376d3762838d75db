// Renders a reverse proxy configuration from a service list.
package nginx_config

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"text/template"
)

// Input is the tool's arguments.
type Input struct {
	// services to expose
	Services []*Service `json:"services"`
}

type Service struct {
	Name  string
	Ports []int
	TLS   *struct{ Cert string }
}

func (s *Service) Host(domain string) string {
	return strings.ReplaceAll(s.Name, "_", "-") + "." + domain
}

var conf = template.Must(template.New("conf").Funcs(map[string]any{"inc": func(i int) int { return i + 1 }}).Parse(`
{{- define "listen"}}{{with .TLS}}443 ssl; cert {{printf "%q" .Cert}}{{else}}80{{end}}{{end}}
{{- range .Services}}server {{.Host "example.com"}} {
  listen {{template "listen" .}};
{{- range $i, $p := .Ports}}
  backend :{{$p}} weight={{inc $i}};
{{- else}}
  return 503;
{{- end}}
}
{{end}}`))

func Run(ctx context.Context, in Input) (string, error) {
	out := new(bytes.Buffer)
	if err := conf.Execute(out, in); err != nil {
		return "", fmt.Errorf("render: %w", err)
	}
	return out.String(), nil
}
