package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// addEnvFile adds the variables in a file to a server's, without replacing any that its
// env sets. It returns a line to append to the server's definition, so that an approval
// covers the file: a variable such as NODE_OPTIONS runs code. The line shows no value.
func (l layer) addEnvFile(s *Server, written string) (approved string, err error) {
	if s.Command == "" {
		l.c.Warnings = append(l.c.Warnings, fmt.Sprintf("MCP server %s: envFile is ignored, because only a command has variables", s.Name))
		return "", nil
	}
	x := expander{c: l.c, folder: l.folder()}
	path := x.path(written)
	if !filepath.IsAbs(path) {
		path = filepath.Join(l.folder(), path)
	}
	text, err := readSettings(path)
	if err != nil || x.err != nil {
		return "", cmp.Or(x.err, err)
	} else if !textfile.StampOf(path).Exists() {
		return "", fmt.Errorf("its envFile, %s, does not exist", written)
	}
	// The library would take the "$W" in a password for a variable, and drop it.
	const dollar = "\x00"
	variables, err := godotenv.Unmarshal(strings.ReplaceAll(string(text), "$", dollar))
	if _, unnamed := variables[""]; err != nil || unnamed { // the library's message quotes the file
		return "", fmt.Errorf("its envFile, %s, must hold lines of the form NAME=value", written)
	}
	for name, value := range variables {
		variables[name] = strings.ReplaceAll(value, dollar, "$")
		x.noteSecret(name, variables[name])
	}
	approved = fmt.Sprintf("\n# envFile sets %s (SHA-256 %x)", strings.Join(slices.Sorted(maps.Keys(variables)), ", "), sha256.Sum256(text))
	maps.Copy(variables, s.Env)
	s.Env = variables
	return approved, nil
}
