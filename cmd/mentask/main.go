// Mentask is a terminal coding agent that grows its own tools.
package main

import (
	"os"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/cli"
)

func main() {
	forge.WorkerMain()
	tuneRuntime()
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
