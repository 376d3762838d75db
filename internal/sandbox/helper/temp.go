package helper

// PrivateTemp is the temp folder of a helper with namespaces. It is not in /tmp,
// where a Landlock right to it would pass down to the real entries that are kept.
const PrivateTemp = "/dev/shm/tmp"
