package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/provider"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/internal/sys/vault"
)

func (e *env) authCommand() *cobra.Command {
	var inFile bool
	login := &cobra.Command{
		Use: "login PROVIDER", Aliases: []string{"set"}, Short: "Store a key, typed unseen or piped in",
		Args: oneProvider, ValidArgs: providerNames(), PreRunE: onlyByUser,
		RunE: func(cmd *cobra.Command, args []string) error { return e.login(cmd.Context(), args[0], inFile) },
	}
	login.Flags().BoolVar(&inFile, "file", false, "keep the key in a private file, not in the OS keyring")
	logout := &cobra.Command{
		Use: "logout PROVIDER", Aliases: []string{"remove"}, Short: "Remove a stored key",
		Args: oneProvider, ValidArgs: providerNames(), PreRunE: onlyByUser,
		RunE: func(_ *cobra.Command, args []string) error { return e.logout(args[0]) },
	}
	list := &cobra.Command{Use: "list", Short: "Show where each provider's key comes from", Args: cobra.NoArgs, RunE: e.listKeys}
	auth := &cobra.Command{Use: "auth", Short: "Show, store and remove provider keys", Args: cobra.NoArgs, RunE: e.listKeys}
	auth.AddCommand(list, login, logout)
	return auth
}

func providerNames() (names []string) {
	for _, s := range provider.Services() {
		names = append(names, s.Name)
	}
	return names
}

// oneProvider never quotes a second argument, which is likely to be a key.
func oneProvider(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give only a provider, as in %q; a key is asked for or piped in, to keep it out of the shell's history",
			cmd.CommandPath()+" deepseek")
	}
	return nil
}

// providerOptions returns the settings for a provider, or for the configured one
// if name is empty.
func (e *env) providerOptions(name string) (provider.Options, error) {
	cfg, err := e.config()
	if err != nil {
		return provider.Options{}, err
	}
	opts, _ := app.ProviderOptions(cfg, strings.TrimSpace(name)) // a fault in one provider's settings shows when it is used
	opts.Scrubber = &vault.Scrubber{}
	if e.debug {
		opts.Debug = e.stderr
	}
	return opts, nil
}

// findProvider returns the provider that an argument names, and its settings.
func (e *env) findProvider(name string) (service provider.Service, opts provider.Options, err error) {
	if opts, err = e.providerOptions(name); err != nil {
		return service, opts, err
	}
	if service, err = opts.Find(name); err != nil {
		return service, opts, &exitError{exitUsage, err}
	}
	return service, opts, nil
}

func (e *env) listKeys(*cobra.Command, []string) error {
	type key struct {
		Provider string `json:"provider"`
		Variable string `json:"variable"`
		// Source is a variable's name, "config", "command", "keyring" or "file"; empty if there is no key.
		Source string `json:"source"`
	}
	opts, err := e.providerOptions("")
	if err != nil {
		return err
	}
	var keys []key
	for _, s := range opts.Services() {
		source, err := provider.KeySource(opts, s)
		if err != nil {
			return err
		}
		keys = append(keys, key{s.Name, s.KeyVariables[0], source})
	}
	return printList(e, keys, "PROVIDER VARIABLE KEY", func(k key) []string {
		if k.Source == k.Variable {
			k.Source = "in the variable"
		}
		return []string{k.Provider, k.Variable, cmp.Or(k.Source, "none")}
	})
}

func (e *env) login(ctx context.Context, name string, inFile bool) error {
	service, opts, err := e.findProvider(name)
	if err != nil {
		return err
	}
	key, err := e.readKey(ctx, service.Name)
	if err != nil {
		return err
	}
	if key, err = vault.CleanKey(key); err != nil {
		return &exitError{exitUsage, err}
	}
	place := vault.InFile
	if inFile {
		err = opts.Vault.SetInFile(service.Name, key)
	} else {
		place, err = opts.Vault.Set(service.Name, key)
	}
	if err != nil {
		return err
	}
	where := "the OS keyring"
	if place == vault.InFile {
		if where = opts.Vault.Path() + ", unencrypted and readable only by you"; !inFile {
			where += ", because no OS keyring would take it"
		}
	}
	fmt.Fprintf(e.stdout, "Stored the %s key in %s.\n", service.Name, where)
	if source, _ := provider.KeySource(opts, service); source != string(place) {
		fmt.Fprintf(e.stdout, "The key in %s comes first while it is set.\n", source)
	}
	return nil
}

// askAndLogin is the login that an editor starts, which names no provider.
func (e *env) askAndLogin(ctx context.Context) error {
	var names []string
	for _, s := range provider.Services() {
		if s.DefaultModel != "" {
			names = append(names, s.Name)
		}
	}
	fmt.Fprintf(e.stderr, "Provider (%s): ", strings.Join(names, ", "))
	name, err := interruptible(ctx, func() (name string, err error) {
		// Unlike askLine, this reads no further than the line, so the key can follow.
		if _, err := fmt.Fscanln(e.stdin, &name); err != nil {
			return "", usageErrorf("give the name of one provider")
		}
		return name, nil
	})
	if err != nil {
		return err
	}
	return e.login(ctx, name, false)
}

func (e *env) logout(name string) error {
	service, opts, err := e.findProvider(name)
	if err != nil {
		return err
	}
	found, err := opts.Vault.Delete(service.Name)
	if err != nil {
		return err
	}
	if found {
		fmt.Fprintf(e.stdout, "Removed the stored %s key.\n", service.Name)
	} else {
		fmt.Fprintf(e.stdout, "No %s key was stored.\n", service.Name)
	}
	if source, _ := provider.KeySource(opts, service); source != "" {
		fmt.Fprintf(e.stdout, "The key in %s is still used.\n", source)
	}
	return nil
}

// readKey leaves the terminal as it was, also when it is interrupted.
func (e *env) readKey(ctx context.Context, name string) (string, error) {
	if !isTerminal(e.stdin) {
		data, err := e.readStdin()
		if err == nil {
			data, err = textfile.Decode(data)
		}
		return string(data), err
	}
	fd := int(e.stdin.(*os.File).Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(e.stderr, "Key for %s (not shown): ", name)
	defer fmt.Fprintln(e.stderr)
	key, err := interruptible(ctx, func() ([]byte, error) { return term.ReadPassword(fd) })
	if ctx.Err() != nil {
		return "", &exitError{exitInterrupted, term.Restore(fd, state)}
	}
	return string(key), err
}
