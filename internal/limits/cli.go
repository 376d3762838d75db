package limits

import "time"

// DoctorModel is how long doctor waits for the model, which a local server may
// first have to load.
const DoctorModel = time.Minute

// PipedBytes caps what is read from standard input. It is more than any context
// window holds.
const PipedBytes = 8 << 20

// PipedNotice is how long piped input is awaited in silence. A pipe that a
// caller left open would otherwise look like a hang.
const PipedNotice = 3 * time.Second
