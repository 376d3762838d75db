// Package web is web_fetch: it turns a page into Markdown, and keeps a model away
// from the user's own network.
package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html/charset"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox/proxy"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// Options configure the tool.
type Options struct {
	// Private reports whether a host may have a private address.
	Private func(host string) bool
	Dialer  proxy.Dialer
}

type fetcher struct{ Options }

type input struct {
	URL    string `json:"url"`
	Offset int    `json:"offset,omitempty"`
}

// Tool returns web_fetch.
func Tool(opts Options) tools.Tool {
	t := tools.New("web_fetch", "Fetch a web page as Markdown.",
		func(_ context.Context, _ *tools.Call, in input) (trust.Access, error) {
			u, err := url.Parse(in.URL)
			if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
				return trust.Access{}, fmt.Errorf("%q is not a web address: give a whole one, starting with https:// or http://", in.URL)
			}
			return trust.Access{Hosts: []string{hostOf(u)}}, nil
		}, fetcher{opts}.run)
	t.Title, t.Subject, t.Kind, t.Parallel = "Fetch", []string{"url"}, "fetch", true
	return t
}

// hostOf returns the host that the gate is asked about. On the user's own machine or
// network each port is another service, so there it includes the port.
func hostOf(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	if t, err := proxy.ParseTarget(net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))); err == nil && t.Private {
		return t.String()
	}
	return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
}

// guard refuses a private address, unless the user has allowed it.
func (f fetcher) guard(grant trust.Grant) proxy.Judge {
	return func(_ context.Context, t proxy.Target) error {
		host := cmp.Or(t.Name, t.Host)
		if !t.Private || grant.Private || f.Private(host) {
			return nil
		}
		return fmt.Errorf("%s has the private address %s; the user can allow it by adding %q to allow_private under [web_fetch] in their config.toml", host, t.Host, host)
	}
}

func (f fetcher) run(ctx context.Context, call *tools.Call, in input) (tools.Result, error) {
	resp, err := f.get(ctx, in.URL, call.Grant)
	if err != nil {
		return tools.Result{}, err
	}
	defer resp.Body.Close()
	if next, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		// The gate must judge another host, so this is a new call.
		args, _ := json.Marshal(input{next.String(), in.Offset})
		res := call.Invoke(ctx, call.Name, args)
		res.Content = "Redirected to " + next.Redacted() + "\n" + res.Content
		return res, nil
	}
	text, err := read(resp)
	if resp.StatusCode >= http.StatusBadRequest {
		return tools.Result{}, fmt.Errorf("the server answered %s\n%.1000s", resp.Status, text)
	}
	return tools.Result{Content: page(text, in.Offset)}, err
}

func (f fetcher) get(ctx context.Context, address string, grant trust.Grant) (*http.Response, error) {
	client := http.Client{
		Timeout:   limits.WebTime,
		Transport: f.Dialer.Transport(f.guard(grant)),
		CheckRedirect: func(req *http.Request, via []*http.Request) error {
			switch {
			case hostOf(req.URL) != hostOf(via[0].URL):
				return http.ErrUseLastResponse
			case len(via) > limits.WebRedirects:
				return errors.New("too many redirects")
			}
			return nil
		},
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "mentask")
	req.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.5")
	return client.Do(req)
}

func read(resp *http.Response) (string, error) {
	body, err := io.ReadAll(io.LimitReader(resp.Body, limits.WebBytes+1))
	if err != nil || len(body) == 0 {
		return "", err
	}
	cut := ""
	if len(body) > limits.WebBytes {
		cut = fmt.Sprintf("\n[only the first %d MB were read]", limits.WebBytes>>20)
	}
	kind, sniffed := resp.Header.Get("Content-Type"), http.DetectContentType(body)
	if !strings.HasPrefix(sniffed, "text/") {
		return "", fmt.Errorf("it is %s, not text; download it with a command", sniffed)
	}
	if strings.Contains(strings.ToLower(kind), "charset=") || !bytes.Equal(bytes.ToValidUTF8(body, nil), body) && cut == "" {
		encoding, _, _ := charset.DetermineEncoding(body, kind)
		if body, err = encoding.NewDecoder().Bytes(body); err != nil {
			return "", err
		}
	}
	if !strings.Contains(kind, "html") && (kind != "" || !strings.Contains(sniffed, "html")) {
		return string(body) + cut, nil
	}
	conv := converter.NewConverter(converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin()))
	conv.Register.TagType("nav", converter.TagTypeRemove, converter.PriorityEarly)
	text, err := conv.ConvertString(string(body), converter.WithDomain(resp.Request.URL.String()))
	return text + cut, err
}

func page(text string, offset int) string {
	start := min(max(offset, 0), len(text))
	end := min(start+limits.WebPage, len(text))
	part := strings.ToValidUTF8(text[start:end], "")
	if end < len(text) {
		part += fmt.Sprintf("\n[%d of %d bytes; for more, call again with offset %d]", end, len(text), end)
	}
	return part
}
