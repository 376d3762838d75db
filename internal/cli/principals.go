package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/trust"
)

func (e *env) principalsCommand() *cobra.Command {
	command := func(use, short string, args int, run func(*principals.Registry, []string) error) *cobra.Command {
		return &cobra.Command{
			Use: use, Short: short, Args: cobra.ExactArgs(args), PreRunE: onlyByUser,
			RunE: func(_ *cobra.Command, args []string) error {
				dirs, err := e.dirs()
				if err != nil {
					return err
				}
				return run(principals.Open(dirs), args)
			},
		}
	}
	naming := func(use, short string, args int, run func(*principals.Registry, []string, bool) error) *cobra.Command {
		var returning bool
		cmd := command(use, short, args, func(people *principals.Registry, args []string) error { return run(people, args, returning) })
		cmd.Flags().BoolVar(&returning, "returning", false, "NAME was removed, and gets their conversations back")
		return cmd
	}
	return group("principals", "Say who else may use this workspace's server",
		naming("add NAME", "Make a token for a person or a program; --mode is their ceiling, manual by default", 1, e.addPrincipal),
		command("list", "List the principals", 0, e.listPrincipals),
		command("remove NAME", `Withdraw a principal; "owner" signs out your own browsers and phones`, 1, e.removePrincipal),
		naming("pair CODE NAME", `Let the Telegram user who got CODE act as NAME, which may be "owner"`, 2, e.pairPrincipal),
	)
}

// newPrincipal returns a principal whose highest allowed mode is that of --mode.
func (e *env) newPrincipal(name string) (principals.Principal, error) {
	mode, err := config.ParseMode(cmp.Or(e.opts.Flags.Mode, string(trust.Manual)))
	if err != nil {
		return principals.Principal{}, &exitError{exitUsage, err}
	}
	return principals.Principal{Name: strings.ToLower(name), Mode: mode}, nil
}

func (e *env) addPrincipal(people *principals.Registry, args []string, returning bool) error {
	p, err := e.newPrincipal(args[0])
	if err != nil {
		return err
	}
	token, err := people.Add(p, returning)
	if err != nil {
		return err
	}
	if e.json {
		return e.printJSON(struct {
			principals.Principal
			Token string `json:"token"`
		}{p, token})
	}
	fmt.Fprintf(e.stderr, "%s shares this workspace and your OS user, in at most %s mode. The token is shown only now:\n", p.Name, p.Mode)
	_, err = fmt.Fprintln(e.stdout, token)
	return err
}

func (e *env) listPrincipals(people *principals.Registry, _ []string) error {
	list, err := people.List()
	if err != nil {
		return err
	}
	return printList(e, list, "NAME MODE", func(p principals.Principal) []string { return []string{p.Name, string(p.Mode)} })
}

func (e *env) removePrincipal(people *principals.Registry, args []string) error {
	name := strings.ToLower(args[0])
	if err := people.Remove(name); err != nil {
		return err
	}
	fmt.Fprintf(e.stderr, "%s is signed out everywhere. Their conversations stay.\n", name)
	return nil
}

func (e *env) pairPrincipal(people *principals.Registry, args []string, returning bool) error {
	p, err := e.newPrincipal(args[1])
	if err == nil {
		p, err = people.Pair(args[0], p, returning)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(e.stderr, "That Telegram user now acts as %s, in at most %s mode.\n", p.Name, p.Mode)
	return nil
}
