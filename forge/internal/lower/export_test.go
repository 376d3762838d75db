package lower

import "testing"

// TreatAllAsLoops holds until the test ends.
func TreatAllAsLoops(t *testing.T) {
	treatAllAsLoops = true
	t.Cleanup(func() { treatAllAsLoops = false })
}
