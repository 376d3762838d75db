// Assigns meetings to the fewest rooms.
package meeting_rooms

import (
	"context"
	"fmt"
	"sort"
)

// Input is the tool's arguments.
type Input struct {
	// meetings to place
	Meetings []Meeting `json:"meetings"`
}

type Clock int

func (c *Clock) UnmarshalText(b []byte) error {
	var h, m Clock
	_, err := fmt.Sscanf(string(b), "%d:%d", &h, &m)
	*c = h*60 + m
	return err
}

func (c Clock) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%02d:%02d", c/60, c%60), nil }

type Meeting struct {
	Name     string
	From, To Clock
}

func Run(ctx context.Context, in Input) ([][]Meeting, error) {
	sort.SliceStable(in.Meetings, func(i, j int) bool { return in.Meetings[i].From < in.Meetings[j].From })

	var rooms [][]Meeting
next:
	for _, m := range in.Meetings {
		for i, r := range rooms {
			if r[len(r)-1].To <= m.From {
				rooms[i] = append(r, m)
				continue next
			}
		}
		rooms = append(rooms, []Meeting{m})
	}
	return rooms, nil
}
