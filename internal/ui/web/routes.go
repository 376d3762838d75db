package web

import (
	"net/http"
	"reflect"
)

func (s *Server) routes() []route {
	const get, post, patch, remove = http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete
	const ok, created, accepted = http.StatusOK, http.StatusCreated, http.StatusAccepted
	return []route{
		newRoute(get, "/openapi.json", "Describe every route", ok, s.describe),
		newRoute(get, "/me", "Say who the caller is, and what is served", ok, s.me),
		newRoute(post, "/links", "Make a link that signs one more browser in as the owner; owner only", created, ownerOnly(s.link)),
		newRoute(get, "/usage", "Sum the caller's requests by day and model, over the last 30 days or as many as given", ok, s.usage, "days"),
		newRoute(get, "/models", "List the models that have a key", ok, inSession(s, models)),
		newRoute(get, "/commands", "List the skills, custom commands and plugins that a prompt can name after a slash", ok, s.commands),
		newRoute(post, "/render", "Turn Markdown and code into HTML in which all text is escaped", ok, render),

		newRoute(post, "/sessions", "Make a conversation", created, s.start),
		newRoute(get, "/sessions", "List the caller's conversations, or those with the words in q", ok, s.list, "q"),
		newRoute(get, "/sessions/{id}", "Give a conversation's mode, model, context and cost", ok, inConversation(s, status)),
		newRoute(patch, "/sessions/{id}", "Change a conversation's mode or model", ok, inConversation(s, configure)),
		newRoute(post, "/sessions/{id}/prompts", "Start a turn, or queue the text", accepted, inConversation(s, send)),
		newRoute(post, "/sessions/{id}/questions/{question}", "Answer a question; the first answer wins", ok, inConversation(s, answer)),
		newRoute(post, "/sessions/{id}/interrupt", "Stop the turn, and take back the prompts that wait", ok, inConversation(s, interrupt)),
		{
			method: get, path: "/sessions/{id}/files/{file}", out: reflect.TypeFor[fileBytes](), status: ok, serve: s.download,
			summary: "Download the file that an event file names",
		},
		{
			method: get, path: "/sessions/{id}/events", query: []string{"after"}, status: ok, serve: s.events,
			summary: "Follow a conversation from its beginning, or after the event that Last-Event-ID or after names",
		},
		newRoute(get, "/sessions/{id}/history", "Give the events of the latest turns, or of those before an event, with fragments joined", ok, inConversation(s, history), "before"),
		newRoute(post, "/sessions/{id}/compact", "Summarise a conversation to free context", ok, inConversation(s, compact)),
		newRoute(post, "/sessions/{id}/keep", "Keep the last job's command or program as a plugin; owner only", ok, ownerOnly(inConversation(s, keep))),

		newRoute(get, "/sessions/{id}/changes", "List the turns that changed files, the latest first", ok, inConversation(s, s.changedTurns)),
		newRoute(get, "/sessions/{id}/changes/{turn}", "Give the diff of one turn", ok, inConversation(s, s.turnDiff)),
		newRoute(get, "/sessions/{id}/undo", "Say what an undo would do", ok, inConversation(s, undo.preview)),
		newRoute(post, "/sessions/{id}/undo", "Take back the last turn's changes; only the owner can merge or overwrite", ok, inConversation(s, undo.apply)),
		newRoute(get, "/sessions/{id}/redo", "Say what a redo would do", ok, inConversation(s, redo.preview)),
		newRoute(post, "/sessions/{id}/redo", "Take back the last undo; only the owner can merge or overwrite", ok, inConversation(s, redo.apply)),

		newRoute(get, "/plugins", "List the plugins, with their use and savings", ok, s.plugins),
		newRoute(get, "/plugins/{name}", "Give a plugin's files, versions, routines and latest turns", ok, inSession(s, s.pluginDetails)),
		newRoute(patch, "/plugins/{name}", "Switch a plugin on or off; owner only", ok, ownerOnly(s.enablePlugin)),
		newRoute(post, "/plugins/{name}/rollback", "Put a version back; owner only", ok, ownerOnly(s.rollbackPlugin)),
		newRoute(post, "/plugins/{name}/test", "Run a plugin's examples; owner only", ok, ownerOnly(s.testPlugin)),
		newRoute(get, "/routines", "List the routines", ok, inSession(s, routines)),
		newRoute(post, "/plugins/{name}/routines", "Accept a plugin's routines as they were shown; owner only", ok, ownerOnly(inSession(s, acceptRoutines))),
		newRoute(remove, "/plugins/{name}/routines", "Remove a plugin's routines; owner only", ok, ownerOnly(inSession(s, s.removeRoutines))),

		newRoute(get, "/trust", "List all that the folder would enable; owner only", ok, ownerOnly(s.trust)),
		newRoute(patch, "/trust", "Trust the folder, or withdraw its trust and approvals; owner only", ok, ownerOnly(s.trustFolder)),
		newRoute(post, "/trust/approve", "Approve one item as it was shown; owner only", ok, ownerOnly(s.approve)),
		newRoute(post, "/trust/revoke", "Withdraw one item's approval; owner only", ok, ownerOnly(s.revoke)),
	}
}
