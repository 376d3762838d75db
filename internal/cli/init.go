package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/config"
)

func (e *env) initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init", Short: "Create .mentask/ with a commented config", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			dirs, err := e.dirs()
			if err != nil {
				return err
			}
			created, err := config.Init(dirs)
			switch {
			case err != nil:
				return err
			case created:
				fmt.Fprintln(e.stdout, "Created .mentask/config.toml. Edit it, then run: mentask trust")
			default:
				fmt.Fprintln(e.stdout, ".mentask/config.toml exists already, and was left as it is.")
			}
			return nil
		},
	}
}
