package sandbox

import (
	"fmt"
	"net/url"

	"github.com/mentask-go/mentask/internal/sys/proc"
)

// proxyEnv names the proxy in every spelling that programs read.
func proxyEnv(env []string, proxyURL, direct string) []string {
	entries := []string{"NO_PROXY=" + direct, "no_proxy=" + direct}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"} {
		entries = append(entries, name+"="+proxyURL)
	}
	// These would win over the usual names, and lead to a proxy that is out of reach.
	for _, name := range []string{"npm_config_proxy", "npm_config_https_proxy", "NPM_CONFIG_PROXY", "NPM_CONFIG_HTTPS_PROXY", "PIP_PROXY", "CARGO_HTTP_PROXY"} {
		if proc.Getenv(env, name) != "" {
			entries = append(entries, name+"="+proxyURL)
		}
	}
	return proc.SetEnv(env, entries...)
}

// gradleEnv names the proxy to Gradle and its wrapper, which read no such variable.
func gradleEnv(env []string, proxyURL string) []string {
	u, err := url.Parse(proxyURL)
	if err != nil {
		return env
	}
	password, _ := u.User.Password()
	options := proc.Getenv(env, "GRADLE_OPTS") + " -Djdk.http.auth.tunneling.disabledSchemes="
	for _, scheme := range []string{"http", "https"} {
		options += fmt.Sprintf(" -D%[1]s.proxyHost=%[2]s -D%[1]s.proxyPort=%[3]s -D%[1]s.proxyUser=%[4]s -D%[1]s.proxyPassword=%[5]s",
			scheme, u.Hostname(), u.Port(), u.User.Username(), password)
	}
	return proc.SetEnv(env, "GRADLE_OPTS="+options)
}
