// Manual writes the man pages and the shell completions into a folder. It is a
// program of its own so that the product does not link a Markdown converter.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"github.com/mentask-go/mentask/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual DIR")
	}
	man, completions := filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions")
	root := cli.Root()
	root.DisableAutoGenTag = true
	if err := errors.Join(
		os.MkdirAll(man, 0o777), os.MkdirAll(completions, 0o777),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "mentask"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "mentask.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_mentask")),
		root.GenFishCompletionFile(filepath.Join(completions, "mentask.fish"), true),
	); err != nil {
		log.Fatal(err)
	}
}
