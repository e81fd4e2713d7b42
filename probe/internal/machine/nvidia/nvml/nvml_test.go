package nvml

import (
	"context"
	"path/filepath"
	"testing"

	"envcheck/internal/testutil/fakedriver"
	"envcheck/probe/internal/host"
)

// This test binary never calls Serve, like a program that uses the library and does not know of it.
func TestAProgramThatNeverServesIsNotStartedAgain(t *testing.T) {
	library := filepath.Join(fakedriver.Build(t, "535.104.05", "12.2"), "libnvidia-ml.so.1")
	// A started copy would count as a hang, since the time is already up.
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if answer, asked := Ask(ctx, host.Local(), library); asked {
		t.Errorf("got %+v", answer)
	}
}

func TestLastMessageSkipsNoiseAndACutLine(t *testing.T) {
	output := "WARNING: from the driver\n" + linePrefix + `{"Answer":{"Driver":{"version":"535.104.05"}}}` + "\n" + linePrefix + `{"Done":tr`
	if last, found := lastMessage([]byte(output)); !found || last.Done || last.Answer.Driver.Version != "535.104.05" {
		t.Errorf("got %+v, %t", last, found)
	}
}
