// Summarises the headers of an email.
package mail_summary

import (
	"bufio"
	"context"
	"mime"
	"net/mail"
	"strings"
	"time"
)

// Input is the tool's arguments.
type Input struct {
	// an RFC 5322 message
	Raw string `json:"raw"`
}

type Summary struct {
	Subject string
	To      []*mail.Address
	Sent    time.Time
	Media   string
	Params  map[string]string
	Words   int
}

func Run(ctx context.Context, in Input) (s Summary, err error) {
	msg, err := mail.ReadMessage(strings.NewReader(in.Raw))
	if err != nil {
		return s, err
	}
	if s.Subject, err = new(mime.WordDecoder).DecodeHeader(msg.Header.Get("Subject")); err != nil {
		return
	}
	if s.To, err = msg.Header.AddressList("To"); err != nil {
		return
	}
	if t, err := msg.Header.Date(); err == nil {
		s.Sent = t.UTC()
	}
	s.Media, s.Params, err = mime.ParseMediaType(msg.Header["Content-Type"][0])
	sc := bufio.NewScanner(msg.Body)
	for sc.Split(bufio.ScanWords); sc.Scan(); {
		s.Words++
	}
	return
}
