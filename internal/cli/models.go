package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/provider"
	"github.com/mentask-go/mentask/internal/provider/catalog"
)

func (e *env) modelsCommand() *cobra.Command {
	update := &cobra.Command{
		Use: "update [URL|FILE]", Short: "Refresh the catalogue of windows, output limits and prices",
		Long: "Download LiteLLM's catalogue of models, or read a copy of it, and keep what mentask needs.\nThe default is " + catalog.Source,
		Args: cobra.MaximumNArgs(1), RunE: e.updateModels,
		PreRunE: onlyByUser, // a false price would defeat --max-cost
	}
	models := &cobra.Command{
		Use:   "models [PROVIDER]",
		Short: "List models with their windows and prices",
		Long: "List the models of local servers and of the catalogue, asking no cloud service.\n" +
			"With a provider, ask that service for everything it offers, and keep the limits that it gives.",
		Args: cobra.MaximumNArgs(1), ValidArgs: providerNames(),
		RunE: e.listModels,
	}
	models.AddCommand(update)
	return models
}

func (e *env) updateModels(cmd *cobra.Command, args []string) error {
	opts, err := e.providerOptions("")
	if err != nil {
		return err
	}
	source := catalog.Source
	if len(args) == 1 {
		source = args[0]
	}
	table, path, err := provider.UpdateCatalog(cmd.Context(), opts, source)
	if err != nil {
		return err
	}
	fmt.Fprintf(e.stdout, "Saved %d models in %s.\n", len(table.Models), path)
	return nil
}

func (e *env) listModels(cmd *cobra.Command, args []string) error {
	var service provider.Service
	var opts provider.Options
	var err error
	list := provider.List
	if len(args) == 1 {
		list = provider.Ask
		service, opts, err = e.findProvider(args[0])
	} else {
		opts, err = e.providerOptions("")
	}
	if err != nil {
		return err
	}
	if len(args) == 1 && !service.Local && opts.Local {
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
		fmt.Fprintf(e.stderr, "\nPrices are US dollars for a million tokens, as of %s; `mentask models update` refreshes them.\n", opts.Catalog().Date)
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
