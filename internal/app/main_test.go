package app

import (
	"testing"

	"github.com/mentask-go/mentask/forge"
)

func TestMain(m *testing.M) {
	forge.WorkerMain()
	m.Run()
}
