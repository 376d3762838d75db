// Extracts Maven dependencies and resolves their versions.
package pom_dependencies

import (
	"context"
	"encoding/xml"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// contents of pom.xml
	XML string `json:"xml"`
}

type props map[string]string

func (p *props) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {

	var raw struct {
		Items []struct {
			XMLName xml.Name
			Value   string `xml:",chardata"`
		} `xml:",any"`
	}
	if err := d.DecodeElement(&raw, &start); err != nil {
		return err
	}
	*p = props{}
	for _, it := range raw.Items {
		(*p)[it.XMLName.Local] = it.Value
	}
	return nil
}

type Dep struct {
	Artifact string `xml:"artifactId"`
	Version  string `xml:"version"`
	Scope    string `xml:"scope" json:",omitempty"`
}

func Run(ctx context.Context, in Input) ([]Dep, error) {

	var pom struct {
		Props props `xml:"properties"`
		Deps  []Dep `xml:"dependencies>dependency"`
	}
	if err := xml.Unmarshal([]byte(in.XML), &pom); err != nil {
		return nil, err
	}
	for i := range pom.Deps {
		d := &pom.Deps[i]
		for k, v := range pom.Props {
			d.Version = strings.ReplaceAll(d.Version, "${"+k+"}", v)
		}
	}
	return pom.Deps, nil
}
