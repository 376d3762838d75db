// Package acp is the front end for editors, which speak the Agent Client
// Protocol. The editor's sessions in one folder share a workspace.
package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Serve answers the editor on in and out until it hangs up or ctx ends. Each
// session is opened with opts, in the folder that the editor names.
func Serve(ctx context.Context, opts app.Options, in io.Reader, out io.Writer) error {
	s := &service{opts: opts, sessions: map[sdk.SessionId]*session{}}
	s.mu.Lock() // requests can arrive before s.editor is set
	conn := sdk.NewAgentSideConnection(s, out, in)
	s.editor = conn
	s.mu.Unlock()
	select {
	case <-conn.Done():
	case <-ctx.Done():
	}

	s.mu.Lock()
	open := s.sessions
	s.sessions = nil
	s.mu.Unlock()
	err := ctx.Err()
	for _, session := range open {
		err = errors.Join(err, session.close())
	}
	return err
}

// service is the agent's side of the protocol.
type service struct {
	opts       app.Options
	workspaces workspaces

	mu     sync.Mutex
	editor editor
	// notices and forms say which of the two the editor can show.
	notices, forms bool
	// sessions is nil once the editor is gone.
	sessions map[sdk.SessionId]*session
}

// The error codes of JSON-RPC and of the protocol.
const (
	authRequired  = -32000
	invalidParams = -32602
	internalError = -32603
)

// rpcError puts the reason in the error's message, which is the part that editors show.
func rpcError(code int, err error) error { return sdk.NewRequestError(code, err.Error(), nil) }

func (s *service) Initialize(_ context.Context, req sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notices = req.ClientCapabilities.Session != nil && req.ClientCapabilities.Session.Notices != nil
	s.forms = req.ClientCapabilities.Elicitation != nil && req.ClientCapabilities.Elicitation.Form != nil
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		AgentInfo:       &sdk.Implementation{Name: "mentask", Version: s.opts.Version},
		AuthMethods:     authMethods(req.ClientCapabilities),
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
			PromptCapabilities: sdk.PromptCapabilities{Image: true, EmbeddedContext: true},
			SessionCapabilities: sdk.SessionCapabilities{
				Close: &sdk.SessionCloseCapabilities{}, List: &sdk.SessionListCapabilities{}, Resume: &sdk.SessionResumeCapabilities{},
			},
		},
	}, nil
}

func (s *service) NewSession(ctx context.Context, req sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	session, err := s.open(ctx, "", req.Cwd, req.McpServers)
	if err != nil {
		return sdk.NewSessionResponse{}, err
	}
	return sdk.NewSessionResponse{SessionId: session.id, Modes: session.modes(), ConfigOptions: session.configOptions(ctx)}, nil
}

func (s *service) LoadSession(ctx context.Context, req sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	session, err := s.open(ctx, req.SessionId, req.Cwd, req.McpServers)
	if err != nil {
		return sdk.LoadSessionResponse{}, err
	}
	return sdk.LoadSessionResponse{Modes: session.modes(), ConfigOptions: session.configOptions(ctx)}, session.replay(ctx)
}

func (s *service) ResumeSession(ctx context.Context, req sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	session, err := s.open(ctx, req.SessionId, req.Cwd, req.McpServers)
	if err != nil {
		return sdk.ResumeSessionResponse{}, err
	}
	return sdk.ResumeSessionResponse{Modes: session.modes(), ConfigOptions: session.configOptions(ctx)}, nil
}

// open starts a conversation, or resumes the stored one that id names.
func (s *service) open(ctx context.Context, id sdk.SessionId, cwd string, given []sdk.McpServer) (*session, error) {
	dirs, err := resolveDirs(cwd)
	if err != nil {
		return nil, err
	}
	if err := s.closeSession(id); err != nil {
		return nil, rpcError(internalError, err)
	}
	s.mu.Lock()
	// The editor names files by its own path to the folder, with links unresolved.
	v := &view{editor: s.editor, workspace: cwd, notices: s.notices, forms: s.forms, calls: map[string]*call{}}
	s.mu.Unlock()

	opts := s.opts
	opts.Dirs, opts.Interactive, opts.Servers = dirs, true, servers(given, dirs.Workspace)
	session, err := openSession(ctx, &s.workspaces, opts, string(id), v)
	if err != nil {
		return nil, rpcError(codeFor(err), err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions == nil {
		return nil, errors.Join(errors.New("the connection is closed"), session.close())
	}
	s.sessions[session.id] = session
	return session, nil
}

func resolveDirs(cwd string) (paths.Dirs, error) {
	if !filepath.IsAbs(cwd) {
		return paths.Dirs{}, rpcError(invalidParams, errors.New("cwd must be an absolute path"))
	}
	dirs, err := paths.Resolve(cwd)
	if err != nil {
		return dirs, rpcError(invalidParams, err)
	}
	return dirs, nil
}

func (s *service) find(id sdk.SessionId) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if session := s.sessions[id]; session != nil {
		return session, nil
	}
	return nil, rpcError(invalidParams, fmt.Errorf("the session %q is not open; start or load it first", id))
}

// closeSession closes a session if it is open.
func (s *service) closeSession(id sdk.SessionId) error {
	s.mu.Lock()
	session := s.sessions[id]
	delete(s.sessions, id)
	s.mu.Unlock()
	if session == nil {
		return nil
	}
	return session.close()
}

func (s *service) CloseSession(_ context.Context, req sdk.CloseSessionRequest) (sdk.CloseSessionResponse, error) {
	return sdk.CloseSessionResponse{}, s.closeSession(req.SessionId)
}

func (s *service) Prompt(ctx context.Context, req sdk.PromptRequest) (sdk.PromptResponse, error) {
	session, err := s.find(req.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	input, err := promptMessage(req.Prompt)
	if err != nil {
		return sdk.PromptResponse{}, rpcError(invalidParams, err)
	}
	reason, err := session.prompt(ctx, input)
	return sdk.PromptResponse{StopReason: reason}, err
}

// Cancel has nothing left to do: the SDK has ended the prompt's context.
func (*service) Cancel(context.Context, sdk.CancelNotification) error { return nil }

func (s *service) SetSessionMode(ctx context.Context, req sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	session, err := s.find(req.SessionId)
	if err != nil {
		return sdk.SetSessionModeResponse{}, err
	}
	if err := session.setOption(ctx, sdk.SessionConfigOptionCategoryMode, string(req.ModeId)); err != nil {
		return sdk.SetSessionModeResponse{}, rpcError(invalidParams, err)
	}
	return sdk.SetSessionModeResponse{}, nil
}

func (s *service) ListSessions(ctx context.Context, req sdk.ListSessionsRequest) (sdk.ListSessionsResponse, error) {
	res, filter := sdk.ListSessionsResponse{Sessions: []sdk.SessionInfo{}}, store.Filter{Limit: limits.EditorSessions}
	if req.Cwd != nil {
		dirs, err := resolveDirs(*req.Cwd)
		if err != nil {
			return res, err
		}
		filter.Workspace = dirs.Workspace
	}
	saved, err := store.Open(store.Options{Path: s.opts.Dirs.Database(), Workspace: filter.Workspace})
	if err != nil {
		return res, rpcError(internalError, err)
	}
	defer saved.Close()
	found, err := saved.List(ctx, filter)
	for _, c := range found {
		res.Sessions = append(res.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(c.ID), Cwd: c.Workspace, Title: &c.Title, UpdatedAt: new(c.Updated.Format(time.RFC3339)),
		})
	}
	return res, err
}

// The SDK requires these, though Initialize offers none of them.

func (*service) Logout(context.Context, sdk.LogoutRequest) (sdk.LogoutResponse, error) {
	return sdk.LogoutResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (*service) DeleteSession(context.Context, sdk.DeleteSessionRequest) (sdk.DeleteSessionResponse, error) {
	return sdk.DeleteSessionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionDelete)
}
