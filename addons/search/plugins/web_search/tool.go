// Searches the web, and returns the title, address and an excerpt of each result.
// Read a result with web_fetch.
//
//mentask:allow net={{url.host}} env=BRAVE_API_KEY
package web_search

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
)

// service is Brave's API if it ends in bravePath, and otherwise a SearXNG.
const service = "{{url}}"

const (
	bravePath = "/res/v1/web/search"
	// maxResults is all that Brave gives for one request.
	maxResults = 20
	replyBytes = 4 << 20
)

type Input struct {
	// what to search for
	Query string `json:"query"`
	// how many results, up to 20; the default is 8
	Count int `json:"count,omitempty"`
}

type Result struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Excerpt string `json:"excerpt"`
}

func Run(ctx context.Context, in Input) (results []Result, err error) {
	if strings.TrimSpace(in.Query) == "" {
		return nil, errors.New("the query is empty")
	}
	count := min(in.Count, maxResults)
	if count <= 0 {
		count = 8
	}
	address, err := url.Parse(service)
	if err != nil {
		return nil, err
	}
	if address.Path = strings.TrimRight(address.Path, "/"); strings.HasSuffix(address.Path, bravePath) {
		results, err = brave(ctx, address, in.Query, count)
	} else {
		results, err = searxng(ctx, address, in.Query)
	}
	return append([]Result{}, results[:min(count, len(results))]...), err
}

func brave(ctx context.Context, address *url.URL, query string, count int) (results []Result, err error) {
	key := strings.TrimSpace(os.Getenv("BRAVE_API_KEY"))
	if key == "" {
		return nil, errors.New("BRAVE_API_KEY is not set; the user can set it, or choose a SearXNG with: mentask packs update search --set url=ADDRESS")
	}
	address.RawQuery = url.Values{"q": {query}, "count": {strconv.Itoa(count)}, "text_decorations": {"false"}}.Encode()
	var reply struct {
		Type string
		Web  struct {
			Results []struct{ Title, URL, Description string }
		}
	}
	if err := get(ctx, address, http.Header{"X-Subscription-Token": {key}}, &reply); err != nil {
		return nil, err
	}
	if reply.Type != "search" && reply.Web.Results == nil {
		return nil, fmt.Errorf("%s did not answer as Brave does", address.Host)
	}
	for _, r := range reply.Web.Results {
		results = append(results, Result{html.UnescapeString(r.Title), r.URL, html.UnescapeString(r.Description)})
	}
	return results, nil
}

func searxng(ctx context.Context, address *url.URL, query string) (results []Result, err error) {
	address.Path = strings.TrimSuffix(address.Path, "/search") + "/search"
	address.RawQuery = url.Values{"q": {query}, "format": {"json"}}.Encode()
	var reply struct {
		Results []struct{ Title, URL, Content string }
		Failed  [][]string `json:"unresponsive_engines"`
	}
	switch err := get(ctx, address, http.Header{}, &reply); {
	case err != nil:
		return nil, fmt.Errorf("%w (a SearXNG must have json among search.formats in its settings.yml)", err)
	case reply.Results == nil:
		return nil, fmt.Errorf("%s did not answer as a SearXNG does", address.Host)
	case len(reply.Results) == 0 && len(reply.Failed) > 0:
		return nil, fmt.Errorf("there are no results, and these engines failed: %v", reply.Failed)
	}
	for _, r := range reply.Results {
		results = append(results, Result{r.Title, r.URL, r.Content})
	}
	return results, nil
}

func get[T any](ctx context.Context, address *url.URL, header http.Header, reply *T) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	req.Header = header
	req.Header.Set("Accept", "application/json")
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(io.LimitReader(res.Body, replyBytes))
	switch {
	case err != nil:
		return err
	case res.StatusCode != http.StatusOK:
		return fmt.Errorf("%s answered %s: %.300s", address.Host, res.Status, strings.Join(strings.Fields(string(body)), " "))
	case json.Unmarshal(body, reply) != nil:
		return fmt.Errorf("%s did not answer with search results in JSON", address.Host)
	}
	return nil
}
