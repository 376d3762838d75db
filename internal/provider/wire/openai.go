package wire

import "strings"

// OpenAIReasons reports whether a name is one of OpenAI's reasoning models, which
// have parameters of their own.
func OpenAIReasons(model string) bool {
	if generation, ok := strings.CutPrefix(model, "gpt-"); ok {
		return generation != "" && '5' <= generation[0] && generation[0] <= '9' && !strings.Contains(model, "-chat")
	}
	return len(model) > 1 && model[0] == 'o' && '1' <= model[1] && model[1] <= '9'
}
