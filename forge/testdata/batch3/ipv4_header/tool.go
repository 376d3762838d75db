// Builds an IPv4 header with its checksum and reads it back.
package ipv4_header

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"net/netip"
)

// Input is the tool's arguments.
type Input struct {
	// source address
	Src netip.Addr `json:"src"`
	// destination address
	Dst netip.Addr `json:"dst"`
	// time to live
	TTL uint8 `json:"ttl"`
	// payload length
	Payload uint16 `json:"payload"`
}

type Header struct {
	VerIHL, TOS      uint8
	Length, ID, Frag uint16
	TTL, Proto       uint8
	Sum              uint16
	Src, Dst         [4]byte
}

func (h Header) wire() []byte {
	var buf bytes.Buffer
	binary.Write(&buf, binary.BigEndian, h)
	return buf.Bytes()
}

func checksum(b []byte) uint16 {
	var s uint32
	for ; len(b) >= 2; b = b[2:] {
		s += uint32(b[0])<<8 | uint32(b[1])
	}
	for s>>16 != 0 {
		s = s&0xffff + s>>16
	}
	return ^uint16(s)
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	h := Header{VerIHL: 4<<4 | 5, Frag: 1 << 14, TTL: in.TTL, Proto: 17, Src: in.Src.As4(), Dst: in.Dst.As4()}
	h.Length = uint16(binary.Size(h)) + in.Payload
	h.Sum = checksum(h.wire())

	var back Header
	err := binary.Read(bytes.NewReader(h.wire()), binary.BigEndian, &back)
	return map[string]any{"hex": fmt.Sprintf("%X", h.wire()), "header": back, "valid": back == h && checksum(h.wire()) == 0}, err
}
