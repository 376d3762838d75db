package config

import (
	"os"
	"slices"
	"strings"
)

// environment is a list of NAME=VALUE. A workspace's .env file is never part of it.
type environment []string

func (e environment) lookup(name string) (string, bool) {
	for _, entry := range slices.Backward(e) {
		if rest, ok := strings.CutPrefix(entry, name); ok && strings.HasPrefix(rest, "=") {
			return rest[1:], true
		}
	}
	return "", false
}

// Getenv returns a variable, for packages that know which names matter to them.
func (c *Config) Getenv(name string) string {
	value, _ := c.env.lookup(name)
	return value
}

// Environ returns all variables, as the start of a child's environment.
func (c *Config) Environ() []string { return slices.Clone(c.env) }

// InsideAgent reports whether an agent of ours started this process. What only
// the user may do is refused then.
func InsideAgent() bool { return os.Getenv("MENTASK_AGENT") != "" }
