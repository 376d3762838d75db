package wire

import (
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// OpenAI returns a go-openai client that sends through the endpoint's transport.
func (e Endpoint) OpenAI() *openai.Client {
	config := openai.DefaultConfig(e.Key)
	config.BaseURL, config.HTTPClient = e.BaseURL, e.HTTP
	return openai.NewClientWithConfig(config)
}

// OpenAIReasons reports whether a name is one of OpenAI's reasoning models, which
// have parameters of their own.
func OpenAIReasons(model string) bool {
	if generation, ok := strings.CutPrefix(model, "gpt-"); ok {
		return generation != "" && '5' <= generation[0] && generation[0] <= '9' && !strings.Contains(model, "-chat")
	}
	return len(model) > 1 && model[0] == 'o' && '1' <= model[1] && model[1] <= '9'
}
