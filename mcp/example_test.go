package mcp_test

import (
	"context"
	"fmt"

	"github.com/mentask-go/mentask/mcp"
	"github.com/mentask-go/mentask/tools"
)

// A server that cannot start is reported, and harms nothing else.
func ExampleClient() {
	client := &mcp.Client{Registry: tools.NewRegistry(tools.Options{})}
	defer client.Close()
	client.Set([]mcp.Server{{Name: "notes", Command: "notes-mcp-server", Args: []string{"--read-only"}}})
	client.Wait(context.Background(), nil)
	for _, s := range client.Status() {
		fmt.Println(s.Name, s.State+":", s.Error)
	}
	// Output: notes failed: notes-mcp-server is not on PATH; install it, or give its full path
}
