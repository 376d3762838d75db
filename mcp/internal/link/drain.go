package link

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/internal/limits"
)

// AnswerAfterEOF wraps a server's transport so that the requests it has read are still
// answered, for a moment, after its input ends. Otherwise requests from a file
// or a pipe would get no answer at all.
func AnswerAfterEOF(t sdk.Transport) sdk.Transport { return drainingTransport{t} }

type drainingTransport struct{ sdk.Transport }

func (t drainingTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	return &drainingConn{Connection: conn, answered: make(chan struct{}, 1)}, err
}

type drainingConn struct {
	sdk.Connection
	// open holds the ids of the requests that have no answer yet.
	open     sync.Map
	answered chan struct{}
}

func (c *drainingConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := c.Connection.Read(ctx)
	// A subscription is answered only when it ends.
	if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
		c.open.Store(req.ID, true)
	}
	if err == nil {
		return msg, nil
	}
	for deadline := time.After(limits.MCPLastAnswers); c.busy(); {
		select {
		case <-c.answered:
		case <-deadline:
			return nil, err
		}
	}
	return nil, err
}

func (c *drainingConn) busy() bool {
	for range c.open.Range {
		return true
	}
	return false
}

func (c *drainingConn) Write(ctx context.Context, msg jsonrpc.Message) error {
	err := c.Connection.Write(ctx, msg)
	if res, ok := msg.(*jsonrpc.Response); ok {
		c.open.Delete(res.ID)
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}
