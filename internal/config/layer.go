package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/trust"
)

// layer reads the files of the user, or of a workspace, into a Config.
type layer struct {
	c *Config
	// approvals is nil for the user's own files, which need no approval.
	approvals   *approvals
	userMaxCost float64
}

// folder is where the layer's relative paths start.
func (l layer) folder() string {
	if l.approvals == nil {
		return l.c.Dirs.Workspace
	}
	return filepath.Join(l.c.Dirs.Workspace, l.approvals.from)
}

// readSettings returns the text of a settings file, or nil if there is none.
func readSettings(path string) ([]byte, error) {
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	if len(text) > limits.SettingsBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d kB", path, limits.SettingsBytes>>10)
	}
	return text, err
}

func (l layer) readTOML(path string) error {
	text, err := readSettings(path)
	if err != nil || len(text) == 0 {
		return err
	}
	return l.applyTOML(l.c.Dirs.Show(path), text)
}

func (l layer) applyTOML(name string, text []byte) error {
	doc, err := parseTOML(name, text)
	if err != nil {
		return err
	}
	for key, v := range (value{doc: doc, raw: doc.root}).fields() {
		l.readKey(key, v)
	}
	l.c.Warnings = append(l.c.Warnings, doc.warnings...)
	return doc.err
}

// setIfTrusted sets a value that any trusted folder may set. It need not check for
// trust, because an untrusted folder is read into a Config that is thrown away.
func setIfTrusted[T any](l layer, v value, field *T, given T) {
	*field = given
	l.offer(trust.Item{Kind: "setting", Name: v.path}, v.path+" = "+v.String())
	l.record(v)
}

// setIfApproved sets a value that a workspace may set only with the user's approval.
func setIfApproved[T any](l layer, v value, field *T, given T) {
	if l.offerSetting(v) {
		*field = given
	}
}

// offerSetting is offer for a setting that needs approval.
func (l layer) offerSetting(v value) bool {
	line := v.path + " = " + v.String()
	if !l.offer(trust.Item{Kind: "setting", Name: v.path, Content: line + "\n"}, line) {
		return false
	}
	l.record(v)
	return true
}

func (l layer) record(v value) {
	l.c.record(Setting{canonicalKey(v.path), strings.Trim(v.String(), `"`), v.origin()})
}

// offer notes something that a workspace would enable, and reports whether it is in force.
func (l layer) offer(item trust.Item, summary string) bool {
	if l.approvals == nil {
		return true
	}
	active := l.c.Trusted && (item.Content == "" || l.approvals.approved(item))
	l.c.Offers = append(l.c.Offers, Offer{l.approvals.qualified(item), summary + l.approvals.label(), active})
	return active
}

// userOnly is for keys that only the user may set. It reports whether this is the
// user's file, and warns if not.
func (l layer) userOnly(v value) bool {
	if l.approvals != nil {
		v.warn("%s is ignored: a workspace cannot set it; put it in %s", v.path, l.c.Dirs.Show(l.c.Dirs.UserConfig()))
	}
	return l.approvals == nil
}

// addRule adds a rule. The glob of one from a folder above is rewritten, so that it
// names the same paths from the workspace.
func (l layer) addRule(effect string, r rule.Rule, origin string) {
	if l.approvals != nil && l.approvals.above != nil && (r.Kind == rule.Read || r.Kind == rule.Write) {
		if r.Pattern == "**" { // kept unchanged too, because only this exact pattern applies to plugins
			l.c.Rules = append(l.c.Rules, trust.Rule{Effect: effect, Text: r.String(), Origin: origin})
		}
		if effect != "allow" {
			r.Pattern = paths.Anywhere(r.Pattern)
		}
		if !paths.IsRooted(r.Pattern) {
			r.Pattern = l.approvals.from + "/" + strings.TrimPrefix(r.Pattern, "./")
		}
	}
	l.c.Rules = append(l.c.Rules, trust.Rule{Effect: effect, Text: r.String(), Origin: origin})
}
