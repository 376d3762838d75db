package shell

import (
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
)

// writing handles the programs that are known to change the paths they are given.
func (r *reader) writing(p *Part, name string, args []word) bool {
	mark := func(use Use, words []word) {
		for _, w := range words {
			r.addPath(p, w, use)
		}
	}
	switch name {
	case "touch":
		mark(Written, scan(args, "rdt --reference --date").operands)
	case "mkdir":
		mark(Written, scan(args, "m --mode").operands)
	case "tee", "rmdir":
		mark(Written, scan(args, "").operands)
	case "chmod", "chown", "chgrp":
		mark(Written, scan(args, "").operands) // a mode or an owner, taken as a name in the workspace, does no harm
	case "rm", "unlink":
		mark(Removed, scan(args, "").operands)
		r.discards(p, scan(args, "").operands)
	case "truncate", "shred":
		files := scan(args, "srn --size --reference").operands
		mark(Written, files)
		r.discards(p, files)
	case "dd":
		for _, w := range args {
			if file, ok := strings.CutPrefix(w.text, "of="); ok {
				r.addPath(p, word{text: r.tilde(file), known: w.known}, Written)
			}
		}
		r.operands(p, args)
	case "cp", "mv", "ln", "install":
		r.copying(p, name, args)
	default:
		return false
	}
	return true
}

func (r *reader) copying(p *Part, name string, args []word) {
	o := scan(args, "tSmog --target-directory --suffix")
	sources, targets := o.operands, o.values("-t --target-directory")
	if len(targets) == 0 && len(sources) > 1 {
		sources, targets = sources[:len(sources)-1], sources[len(sources)-1:]
	}
	for _, source := range sources {
		if name == "ln" && o.has("-s --symbolic") {
			r.addPath(p, source, Named)
		} else {
			r.addPath(p, source, Searched)
		}
		if name == "mv" {
			r.addPath(p, source, Removed)
		}
	}
	if (name == "ln" || name == "cp") && o.has("-s --symbolic --symbolic-link") {
		r.noteLinks(p, sources, targets, o.has("-r --relative") && name == "ln")
	}
	first := len(p.Paths)
	for _, target := range targets {
		r.addPath(p, target, Written)
		for _, source := range sources {
			// The target may be a folder, in which the source keeps its name.
			if target.known && source.known {
				r.addPath(p, literal(target.text+"/"+path.Base(source.text)), Written)
			}
		}
	}
	if !o.has("-n -b --no-clobber --backup") {
		p.overwrite(p.Paths[first:])
	}
}

// noteLinks adds the symbolic links to sources that a part makes at the last of places,
// or inside it if that is a folder. With fromHere, as for "ln -r", sources are relative
// to the current folder and not to the link.
func (r *reader) noteLinks(p *Part, sources, places []word, fromHere bool) {
	if len(places) == 0 {
		places = []word{literal(".")}
	}
	place := places[len(places)-1]
	for _, source := range sources {
		if !source.known || !place.known {
			continue
		}
		name, target := r.abs(place.text), source.text
		if fromHere {
			target = r.abs(target)
		}
		p.Links = append(p.Links, Link{name, target}, Link{name + "/" + path.Base(target), target})
	}
}

func (p *Part) overwrite(written []Path) {
	for _, file := range written {
		p.Overwrites = append(p.Overwrites, file.Name)
	}
}

// otherDeletions marks the programs besides rm that delete their operands, some only
// with a flag.
func (r *reader) otherDeletions(p *Part, name string, args []word) {
	switch name {
	case "rimraf", "del-cli":
		r.discards(p, scan(args, "").operands)
	case "rsync":
		o := scan(args, "ef --rsh --filter --exclude --include --exclude-from --include-from")
		deletes := slices.ContainsFunc(o.flags, func(f flag) bool { return f.name == "--del" || strings.HasPrefix(f.name, "--delete") })
		if deletes && len(o.operands) > 1 && !o.has("-n --dry-run") {
			r.discards(p, o.operands[len(o.operands)-1:])
		}
	case "tar":
		switch o := scan(args, "fCTX --file --directory --files-from --exclude"); {
		case !o.has("--remove-files"):
		case o.has("-C -T --directory --files-from"):
			r.discards(p, []word{{}}) // the operands do not say which files
		default:
			r.discards(p, o.operands)
		}
	case "zip":
		if o := scan(args, ""); o.has("-m --move") {
			r.discards(p, from(o.operands, 1))
		}
	}
}

func (r *reader) discards(p *Part, files []word) {
	if paths, some := r.discardedPaths(files); some {
		p.Discards = &Discard{Dir: r.dir, Paths: paths, Changed: true, Untracked: true}
	}
}

// discardedPaths turns words into a Discard's paths, and reports whether any file is
// affected. If a word is unknown it returns no paths, which stands for all.
func (r *reader) discardedPaths(files []word) (paths []string, some bool) {
	for _, w := range files {
		switch {
		case w.scratch:
		case !w.known:
			return nil, true
		case w.text != "":
			paths = append(paths, r.abs(w.text))
		}
	}
	return paths, len(paths) > 0
}

// network marks the programs that are of no use without the outside network.
// Missing one costs a step, not safety: the sandbox stops it and says why.
func network(p *Part, name string, args []word) {
	o := scan(args, "")
	verb := o.operand(0)
	switch name {
	case "curl", "wget":
		noteHosts(p, args)
		// A server that an earlier command started listens inside the sandbox.
		p.Network = slices.ContainsFunc(p.Hosts, func(host string) bool { return !loopback(host) })
		p.Proxied = true
		return
	case "ssh", "scp", "sftp", "gh", "ping", "dig", "nslookup":
		p.Network = true
	case "npm", "pnpm", "yarn", "bun", "pip", "pip3", "cargo", "gem", "bundle", "poetry", "uv", "brew", "apt", "apt-get":
		p.Network = slices.Contains([]string{"install", "i", "ci", "add", "update", "upgrade", "sync", "fetch", "download", "publish"}, verb)
		// The others write outside the workspace, or need the user's login.
		p.Proxied = verb != "publish" && !o.has("-g --global --user") && !slices.Contains([]string{"brew", "apt", "apt-get", "gem"}, name)
	case "go":
		p.Network = verb == "get" || verb == "mod" && o.operand(1) == "download"
		p.Proxied = true
	}
	if p.Network {
		noteHosts(p, args)
	}
}

func noteHosts(p *Part, args []word) {
	for _, w := range args {
		if u, err := url.Parse(w.text); err == nil && u.Scheme != "" && u.Hostname() != "" {
			p.Hosts = append(p.Hosts, u.Hostname())
		} else if _, rest, ok := strings.Cut(w.text, "git@"); ok && strings.Contains(rest, ":") {
			p.Hosts = append(p.Hosts, rest[:strings.IndexByte(rest, ':')])
		}
	}
}

func loopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && addr.IsLoopback()
}
