// Package vault keeps secrets where they belong: keys in the OS keyring, and
// their values out of transcripts, logs and child processes.
package vault

import (
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
)

// AgentMark is the variable that is set in every process that an agent starts.
// Commands that stand for the user's own yes refuse to work under it.
const AgentMark = "MENTASK_AGENT"

// IsProviderKey reports whether a variable holds a key to a model service, or the
// token of mentask's own bot.
func IsProviderKey(name string) bool {
	switch strings.ToUpper(name) {
	case "MENTASK_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GEMINI_API_KEY",
		"GOOGLE_API_KEY", "DEEPSEEK_API_KEY", "OPENROUTER_API_KEY", "OLLAMA_API_KEY", "GROQ_API_KEY", "MISTRAL_API_KEY",
		"XAI_API_KEY", "TOGETHER_API_KEY", "FIREWORKS_API_KEY", "CEREBRAS_API_KEY", "MOONSHOT_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_API_KEY",
		"TELEGRAM_BOT_TOKEN":
		return true
	}
	return false
}

// ChildEnv returns the environment for a child process: environ with
// [AgentMark], and without provider keys or any other variable that holds a
// copy of one. keys are further values to withhold.
func ChildEnv(environ []string, keys ...string) []string {
	keys = slices.Clone(keys)
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); IsProviderKey(name) {
			keys = append(keys, strings.TrimSpace(value))
		}
	}
	keys = slices.DeleteFunc(keys, isPlaceholder)

	env := make([]string, 0, len(environ)+1)
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		holds := func(key string) bool { return strings.Contains(value, key) }
		if name != AgentMark && !IsProviderKey(name) && !slices.ContainsFunc(keys, holds) {
			env = append(env, entry)
		}
	}
	return append(env, AgentMark+"=1")
}

// isPlaceholder reports whether a key is one that people set only because a
// client insists on having one.
func isPlaceholder(key string) bool {
	switch strings.ToLower(key) {
	case "lm-studio", "lmstudio", "not-needed", "anything", "placeholder", "llama.cpp":
		return true
	}
	return len(key) < limits.SecretMinBytes
}

// looksSecret guesses from a variable's name and value whether it is a credential.
func looksSecret(name, value string) bool {
	if len(value) < limits.GuessedSecretMinBytes || strings.ContainsAny(value[:1], "/~.") || IsLookupKey(name, value) {
		return false
	}
	name = strings.ToUpper(name)
	return slices.ContainsFunc([]string{"_KEY", "TOKEN", "SECRET", "PASSWORD", "_PAT"}, func(suffix string) bool {
		return strings.HasSuffix(name, suffix)
	})
}
