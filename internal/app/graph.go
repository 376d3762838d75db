package app

import (
	"slices"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/tools"
)

// graphTool is not declared. A conversation hears of it once it searches.
const graphTool = "code_graph"

// wireGraph comes after the forge, since a plugin that has the tool's name keeps it.
func (w *Workspace) wireGraph() {
	if _, taken := w.registry.Lookup(graphTool); taken {
		return
	}
	w.registry.Set(graphTool, []tools.Tool{w.lsp.Tool()}, nil)
	w.registry.BeforeLookup(func(name string) error {
		if name == graphTool && slices.ContainsFunc(w.forge.List(), func(p forge.Info) bool { return p.Name == name && p.Status == "loaded" }) {
			w.registry.Set(graphTool, nil, nil)
		}
		return nil
	})
}

// offersGraph reports whether a conversation or delegate can use the core tool.
func (s *Session) offersGraph(callerID string) bool {
	t, _ := s.registry.Lookup(graphTool)
	from, _ := s.sessions.find(callerID) // one that is gone makes no more calls
	return t.Layer == tools.Core && !s.lean() && !s.denied(graphTool) && from.mayUse(graphTool)
}
