package packs

import (
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
)

// ForgetCounts deletes the call counts of the plugins and servers that old has
// and next does not. Those of a global pack go in every workspace.
func (s Scope) ForgetCounts(a *app.Session, old, next Record) error {
	var plugins, servers []string
	for _, item := range old.Items {
		switch {
		case item.among(next.Items):
		case item.Kind == pluginKind:
			plugins = append(plugins, item.Name)
		case item.Kind == config.ServerKind:
			servers = append(servers, item.Name)
		}
	}
	return a.ForgetCounts(plugins, servers, s.Global)
}
