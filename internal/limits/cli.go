package limits

// PipedBytes caps what is read from standard input. It is more than any context
// window holds.
const PipedBytes = 8 << 20
