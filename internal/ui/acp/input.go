package acp

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mentask-go/mentask/internal/ui/export"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/mcp"
)

// promptMessage joins a prompt's blocks into one message. A file that the user mentioned
// is named in place; if the editor sent its text, that follows the user's own words.
func promptMessage(blocks []sdk.ContentBlock) (llm.Message, error) {
	m := llm.Message{Role: llm.User}
	var words, attached []string
	for _, b := range blocks {
		var err error
		switch {
		case b.Text != nil:
			words = append(words, b.Text.Text)
		case b.Image != nil:
			err = addImage(&m, b.Image.MimeType, b.Image.Data)
		case b.ResourceLink != nil:
			words = append(words, location(b.ResourceLink.Uri))
		case b.Resource != nil && b.Resource.Resource.TextResourceContents != nil:
			r := b.Resource.Resource.TextResourceContents
			words, attached = append(words, location(r.Uri)), append(attached, location(r.Uri)+":\n"+export.Fenced("", r.Text))
		case b.Resource != nil && b.Resource.Resource.BlobResourceContents != nil:
			r := b.Resource.Resource.BlobResourceContents
			if words = append(words, location(r.Uri)); r.MimeType != nil && strings.HasPrefix(*r.MimeType, "image/") {
				err = addImage(&m, *r.MimeType, r.Blob)
			}
		default:
			err = errors.New("a prompt can hold text, images and files, but no audio")
		}
		if err != nil {
			return m, err
		}
	}
	m.Text, m.Note = joinWords(words), strings.Join(attached, "\n\n")
	return m, nil
}

// joinWords puts a space only where two parts would run together.
func joinWords(parts []string) string {
	var b strings.Builder
	for _, part := range parts {
		if sofar := b.String(); sofar != "" && sofar == strings.TrimRight(sofar, " \n") && part == strings.TrimLeft(part, " \n") {
			b.WriteByte(' ')
		}
		b.WriteString(part)
	}
	return b.String()
}

func addImage(m *llm.Message, mediaType, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fmt.Errorf("an image in the prompt is not base64: %w", err)
	}
	m.Images = append(m.Images, llm.Image{MediaType: mediaType, Data: data})
	return nil
}

// location returns the path of a file: URI, with the lines that the editor selected. It
// returns any other URI unchanged.
func location(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri
	}
	return strings.TrimSuffix(u.Path+"#"+u.Fragment, "#")
}

// servers converts the editor's MCP servers. Env holds only what the editor adds.
func servers(given []sdk.McpServer, workspace string) []mcp.Server {
	var all []mcp.Server
	remote := func(name, at, transport string, headers []sdk.HttpHeader) {
		s := mcp.Server{Name: name, URL: at, Transport: transport, Headers: map[string]string{}}
		for _, h := range headers {
			s.Headers[h.Name] = h.Value
		}
		all = append(all, s)
	}
	for _, g := range given {
		switch {
		case g.Http != nil:
			remote(g.Http.Name, g.Http.Url, "http", g.Http.Headers)
		case g.Sse != nil:
			remote(g.Sse.Name, g.Sse.Url, "sse", g.Sse.Headers)
		case g.Stdio != nil:
			s := mcp.Server{Name: g.Stdio.Name, Command: g.Stdio.Command, Args: g.Stdio.Args, Dir: workspace}
			for _, v := range g.Stdio.Env {
				s.Env = append(s.Env, v.Name+"="+v.Value)
			}
			all = append(all, s)
		}
	}
	return all
}
