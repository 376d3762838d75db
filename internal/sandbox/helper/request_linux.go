package helper

import "strconv"

// Flags are the switches of a [Request].
type Flags uint

// The switches.
const (
	// Exec lets the process start others, and gives it a temp folder, a
	// loopback and terminals of the sandbox's own.
	Exec Flags = 1 << iota
	// HostNetwork leaves it in the machine's network.
	HostNetwork
	// Alone makes it the first process of a PID namespace of its own.
	Alone
	// PrivateTmp puts the sandbox's own folder in the place of /tmp.
	PrivateTmp
	// ownNetwork puts it in the network namespace that is passed along last.
	ownNetwork
	// OwnTemp gives it a temp folder that no other process shares.
	OwnTemp
)

// operation is what a [Request] asks the helper to do.
type operation int

const (
	opStart operation = iota
	// opCover covers Protected and Hidden in the mount namespace that is passed along.
	opCover
	// opTouched asks which of Hidden were touched in that mount namespace.
	opTouched
	// These ask for a descriptor in a network namespace.
	opNewNetwork
	opSocket4
	opSocket6
	opSocketTable
)

// Request describes a process and its confinement. Paths are absolute, and
// those that do not exist are passed over.
type Request struct {
	op operation

	Path, Dir string
	Args, Env []string
	Memory    int64
	Flags     Flags

	// Read, Run and Write are what it may read, also execute, and also change.
	Read, Run, Write []string
	// Closed folders cannot be read, even where they lie below one of Read or Run.
	Closed []string
	// Protected paths are read-only and Hidden ones cannot be opened, whatever
	// the lists above say. Pinned folders cannot be renamed or removed.
	Protected, Hidden, Pinned []string
	// Watched are those of Hidden about which [Conn.Touched] can be asked.
	Watched []string
	// Replaced holds pairs: a file, and the one that is seen in its place.
	Replaced []string
	// Kept are entries of the real /tmp and /dev/shm that stay visible.
	Kept []string
	// Layers, if any, are seen in place of Dir, the first on top. What the
	// process writes there changes none of them.
	Layers []string
	// Scratch are those of Write whose changes end with the process.
	Scratch []string
}

func (r *Request) lists() []*[]string {
	return []*[]string{&r.Args, &r.Env, &r.Read, &r.Run, &r.Write, &r.Closed, &r.Protected, &r.Hidden, &r.Pinned, &r.Watched, &r.Replaced, &r.Kept, &r.Layers, &r.Scratch}
}

// encode does not use JSON, which would mangle names that are not UTF-8.
func (r *Request) encode() []string {
	words := []string{r.Path, r.Dir, strconv.FormatInt(r.Memory, 10), strconv.Itoa(int(r.Flags)), strconv.Itoa(int(r.op))}
	for _, list := range r.lists() {
		words = append(append(words, strconv.Itoa(len(*list))), *list...)
	}
	return words
}

// decode trusts its input, which only encode can have written.
func decode(words []string) *Request {
	r := &Request{Path: words[0], Dir: words[1], Memory: number(words[2]), Flags: Flags(number(words[3])), op: operation(number(words[4]))}
	words = words[5:]
	for _, list := range r.lists() {
		end := 1 + number(words[0])
		*list, words = words[1:end:end], words[end:]
	}
	return r
}

func number(word string) int64 {
	n, _ := strconv.ParseInt(word, 10, 64) // written by strconv
	return n
}
