package limits

import "time"

// Bounds on the sandbox's network.
const (
	// ProxyConnections is how many connections one port of the proxy carries at
	// once. Each takes two descriptors of mentask's own process.
	ProxyConnections = 1024
	// ProxyGreeting is how long a client may take to say where it wants to go.
	ProxyGreeting = time.Minute
	// ProxyDial bounds a look-up, and the attempt to reach one address.
	ProxyDial = 10 * time.Second
	// ProxyLookupBehindUpstream is shorter, because a network with a proxy may
	// never answer a look-up of an outside name.
	ProxyLookupBehindUpstream = 2 * time.Second
	// ProxyAcceptPause follows a failed accept, which means that descriptors ran out.
	ProxyAcceptPause = 100 * time.Millisecond
	// PortPoll is how often a job is checked for new listening ports. The kernel
	// gives no event for that.
	PortPoll = 200 * time.Millisecond
	// RefusalsNamed is how many refused hosts one result names.
	RefusalsNamed = 5
	// HostsPerCommand is how many hosts one command may ask for, so that a crawler
	// cannot fill memory or queue questions without end.
	HostsPerCommand = 4096
	// NamedPaths is how many hidden or blocked paths one result names.
	NamedPaths = 5
	// WatchedSecrets is the most hidden paths for which the sandbox reports whether a
	// command touched them. Each costs a mount and an unmount at every command.
	WatchedSecrets = 12
	// OpenedPaths is how many paths one allow rule's glob opens in the sandbox.
	// Each costs a mount at every command.
	OpenedPaths = 256
	// TrackedSecretBytes is the largest secret-looking file that is compared with
	// its committed copy. Keys and .env files are far smaller.
	TrackedSecretBytes = 1 << 20
	// JobLastLines and JobLastBytes bound the output in the notice of a job's end.
	JobLastLines = 10
	JobLastBytes = 2000
)
