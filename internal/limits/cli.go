package limits

import "time"

// DoctorModel is how long doctor waits for the model, which a local server may
// first have to load.
const DoctorModel = time.Minute

// PipedBytes caps what is read from standard input. It is more than any context
// window holds.
const PipedBytes = 8 << 20
