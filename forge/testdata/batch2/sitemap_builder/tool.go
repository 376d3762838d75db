// Builds a sitemap XML document.
package sitemap_builder

import (
	"context"
	"encoding/xml"
	"fmt"
	"net/url"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// base URL
	Base string `json:"base"`
	// relative references
	Pages []string `json:"pages"`
}

type priority float32

func (p priority) MarshalXMLAttr(name xml.Name) (xml.Attr, error) {
	return xml.Attr{Name: name, Value: fmt.Sprintf("%.1f", p)}, nil
}

type entry struct {
	Loc      string   `xml:"loc"`
	Priority priority `xml:"priority,attr"`
	Note     string   `xml:",comment"`
}

type urlset struct {
	XMLName xml.Name `xml:"urlset"`
	URLs    []entry  `xml:"url"`
}

func Run(ctx context.Context, in Input) (string, error) {
	base, err := url.Parse(in.Base)
	if err != nil {
		return "", err
	}

	var set urlset
	for _, p := range in.Pages {
		u, err := base.Parse(p)
		if err != nil {
			return "", err
		}
		e := entry{Loc: u.String(), Priority: 1 / priority(strings.Count(u.Path, "/"))}
		if len(u.Query()) > 0 {
			e.Note = "dynamic"
		}
		set.URLs = append(set.URLs, e)
	}
	b, err := xml.MarshalIndent(set, "", " ")
	return string(b), err
}
