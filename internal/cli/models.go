package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/provider"
)

func (e *env) modelsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "models [PROVIDER]",
		Short: "List models with their windows and prices",
		Long: "List the models of local servers and of the built-in table, asking no cloud service.\n" +
			"With a provider, ask that service for everything it offers.",
		Args: cobra.MaximumNArgs(1), ValidArgs: providerNames(),
		RunE: e.listModels,
	}
}

func (e *env) listModels(cmd *cobra.Command, args []string) error {
	name, list := "", provider.List
	if len(args) == 1 {
		name, list = args[0], provider.Ask
	}
	service, opts, err := e.providerOptions(name)
	if err != nil {
		return err
	}
	if name != "" && !service.Local && opts.Local {
		return usageErrorf("--local calls no cloud service, so %s cannot be asked", service.Name)
	}
	if e.opts.Flags.BaseURL != "" {
		opts.BaseURL = e.opts.Flags.BaseURL
	}
	models, err := list(cmd.Context(), opts)
	if err != nil {
		return err
	}
	if err := printList(e, models, "MODEL WINDOW INPUT CACHED OUTPUT STATUS", modelRow); err != nil || e.json {
		return err
	}
	if len(models) == 0 {
		fmt.Fprintln(e.stderr, "No models were found.")
	} else {
		fmt.Fprintf(e.stderr, "\nPrices are US dollars for a million tokens, as of %s.\n", provider.PricesChecked)
	}
	return nil
}

func modelRow(m provider.Listing) []string {
	row := []string{m.ID, "unknown"}
	if m.Window != nil {
		row[1] = strconv.Itoa(*m.Window)
	}
	for _, price := range []*float64{m.Input, m.Cached, m.Output} {
		if price == nil {
			row = append(row, "unknown")
		} else {
			row = append(row, strconv.FormatFloat(*price, 'f', -1, 64))
		}
	}
	switch {
	case m.BaseURL != "":
		return append(row, "at "+m.BaseURL)
	case m.Available:
		return append(row, "ready")
	}
	return append(row, "no key")
}
