package cli

import "github.com/spf13/cobra"

func (e *env) interactive(cmd *cobra.Command, _ []string) error { return cmd.Help() }
