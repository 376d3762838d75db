package web

import "github.com/mentask-go/mentask/internal/ui/web/markup"

type renderRequest struct {
	Sources []struct {
		Text string `json:"text"`
		// Language is the code's language, or its file's name. Without one, Text is
		// Markdown.
		Language string `json:"language,omitempty"`
	} `json:"sources"`
}

type renderResult struct {
	HTML []string `json:"html"`
}

func render(r request, in renderRequest) (renderResult, error) {
	out := renderResult{HTML: make([]string, len(in.Sources))}
	for i, source := range in.Sources {
		switch {
		case r.Context().Err() != nil:
			return out, r.Context().Err()
		case source.Language == "":
			out.HTML[i] = markup.Markdown(source.Text)
		default:
			out.HTML[i] = markup.Code(source.Language, source.Text)
		}
	}
	return out, nil
}
