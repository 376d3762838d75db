package worker

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/mentask-go/mentask/forge/internal/embedded"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/guest"
	"github.com/mentask-go/mentask/forge/internal/interpret"
	"github.com/mentask-go/mentask/forge/internal/lower"
)

// interpreterArg makes this binary an interpreting worker.
const interpreterArg = "__mentask_plugin_worker"

// Main never returns in a process that was started as a worker.
func Main() {
	if len(os.Args) != 2 || os.Args[1] != interpreterArg {
		return
	}
	os.Args = os.Args[:1]
	proxyLoopbackToo()
	in := &interpreter{conn: guest.Connect()}
	in.conn.Serve(in.answer)
}

// interpreter serves one version of one plugin. It lowers the source here and
// not in the agent, so that a fault in that pass costs only a worker.
type interpreter struct {
	conn   *guest.Conn
	unit   *lower.Unit
	embeds []guest.Embed
}

func (in *interpreter) answer(ctx context.Context, req guest.Request) guest.Response {
	if req.Source != "" {
		unit, err := lower.Lower(req.File, []byte(req.Source))
		if err != nil {
			return failure(fault.Unsupported, err)
		}
		in.unit, in.embeds = unit, req.Embeds
	}
	values := map[string]any{}
	for _, e := range in.embeds {
		values[e.Name] = embedded.Value(embedded.Kind(e.Kind), e.Files)
	}
	// A fresh interpreter for each call is what gives it fresh package variables.
	program, err := interpret.Load(in.unit, interpret.Options{Call: in.conn.Call, Embedded: values})
	if err != nil {
		return failure(fault.Unsupported, err)
	}
	if req.Entry == "" {
		return guest.Response{}
	}
	result, err := program.Call(ctx, req.Entry, json.RawMessage(req.Input))
	if _, ok := errors.AsType[*interpret.InputError](err); ok {
		return failure(fault.Input, err)
	}
	if err != nil {
		return guest.Response{Stage: string(fault.Run), Error: err.Error(), Result: result}
	}
	return guest.Response{Result: result}
}

func failure(stage fault.Stage, err error) guest.Response {
	return guest.Response{Stage: string(stage), Error: err.Error()}
}
