package trust

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// deletedWithoutCopy names the files that a part would delete and undo has no copy of,
// or returns "" for none. It skips git commands, which either leave such files alone or
// set Discard.Always. The earlier parts of the line may link or move more files into its
// way.
func (j *judgement) deletedWithoutCopy(ctx context.Context, p *part, earlier []*part) string {
	if p.Git || j.gate.opts.Undo == nil {
		return ""
	}
	var roots []string
	for _, name := range p.Discards.Paths {
		roots = append(roots, unfollowed(name))
	}
	if len(roots) == 0 {
		roots = append(roots, j.dirs.Workspace)
	}
	for _, q := range slices.Backward(earlier) {
		roots = append(roots, q.throughNewLinks(p.Discards.Paths)...)
		roots = append(roots, q.movedInto(roots)...)
	}
	return j.describeUnsaved(ctx, roots, p.Discards)
}

// checkOverwritesAndMoves asks before a part loses a file without deleting it: by
// overwriting one that is too large for undo to save, or by moving one to a place that
// may not outlast the session.
func (j *judgement) checkOverwritesAndMoves(ctx context.Context, p *part) {
	if j.gate.opts.Undo == nil {
		return
	}
	var large []string
	for _, name := range p.Overwrites {
		if t := j.target(name); t.info != nil && t.info.Mode().IsRegular() && t.info.Size() > limits.UndoFileBytes {
			large = append(large, t.real)
		}
	}
	if lost := j.describeUnsaved(ctx, large, &shell.Discard{}); lost != "" {
		j.raiseFor(lossGuard, concern{risky, fmt.Sprintf("would overwrite %s, which undo cannot bring back", lost), p.remedy()})
	}
	if lost := j.describeUnsaved(ctx, p.movedToTemporary(), &shell.Discard{}); lost != "" {
		j.raiseFor(lossGuard, concern{risky, fmt.Sprintf("%s would move %s to a temporary or unknown place, from which undo may not bring it back", p, lost), p.remedy()})
	}
}

// describeUnsaved names the files at and below roots that d matches and undo has no copy of.
func (j *judgement) describeUnsaved(ctx context.Context, roots []string, d *shell.Discard) string {
	if len(roots) == 0 {
		return ""
	}
	var lost []string
	j.gate.opts.Undo.Unsaved(ctx, roots, func(path string) bool {
		if matchesName(d, path) {
			lost = append(lost, j.dirs.Show(path))
		}
		return len(lost) <= maxFilesNamed
	})
	if len(lost) > maxFilesNamed {
		return strings.Join(lost[:maxFilesNamed], ", ") + " and more"
	}
	return strings.Join(lost, ", ")
}

// movedToTemporary returns what a part such as mv would move to the sandbox's own /tmp, or
// to a place that is known only at run time.
func (p *part) movedToTemporary() (sources []string) {
	for _, path := range p.Paths {
		switch {
		case path.Use == shell.Removed:
			sources = append(sources, unfollowed(path.Name))
		case path.Use == shell.Written && !slices.Contains(p.scratch, path):
			return nil
		}
	}
	return sources
}

// movedInto returns what a part such as mv would move to one of roots, or below it.
func (p *part) movedInto(roots []string) (sources []string) {
	arrives := false
	for _, path := range p.Paths {
		switch name := unfollowed(path.Name); path.Use {
		case shell.Removed:
			sources = append(sources, name)
		case shell.Written:
			arrives = arrives || slices.ContainsFunc(roots, func(root string) bool { return paths.Within(root, name) })
		}
	}
	if !arrives {
		return nil
	}
	return sources
}

// throughNewLinks returns where names will lead through the links that a part such as ln
// makes. Those links are not on the disk yet when the line is judged.
func (p *part) throughNewLinks(names []string) (reached []string) {
	for _, link := range p.Links {
		at := unfollowed(link.Name)
		if info, err := os.Lstat(at); err == nil && info.IsDir() {
			continue // the link is made inside it
		}
		for _, name := range names {
			// As in unfollowed, a link at the end of the path is deleted itself, not its target.
			dir, base := filepath.Split(name)
			if rest, ok := strings.CutPrefix(paths.Real("/", dir)+"/", paths.Real("/", at)+"/"); ok {
				if rest += base; strings.ContainsAny(rest, "*?[") {
					rest = ""
				}
				reached = append(reached, paths.Real(filepath.Dir(at), link.Target+"/"+rest))
			}
		}
	}
	return reached
}
