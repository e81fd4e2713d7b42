package smoke

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"time"

	"envcheck/probe/env"
)

const (
	eventPrefix = "envcheck-smoke "
	maxError    = 400 // characters
	stderrLines = 3
)

// childLog is the state that the harness's events add up to: each sets some of the fields.
type childLog struct {
	Step string
	// Device is the ordinal that Step runs on.
	Device      *int
	Devices     []env.SmokeDevice
	Error, Skip string
	Done        bool
	// Statement is the import that was begun last, and Imported is set once all have passed.
	Statement string
	Imported  bool
}

func readLog(stdout []byte) childLog {
	log := childLog{Step: "Python start-up"}
	for line := range bytes.Lines(stdout) {
		if event, ok := bytes.CutPrefix(line, []byte(eventPrefix)); ok {
			_ = json.Unmarshal(event, &log) // a kill may cut the last one short
		}
	}
	// A wrapper that exits early has tested nothing.
	log.Done = log.Done && log.current() != nil
	return log
}

// current returns the device that the last step ran on, or nil.
func (l childLog) current() *env.SmokeDevice {
	if l.Device == nil || *l.Device < 0 || *l.Device >= len(l.Devices) {
		return nil
	}
	return &l.Devices[*l.Device]
}

// finished returns the ordinal below which this child passed every device that it tried.
func (l childLog) finished() int {
	switch {
	case l.Done:
		return len(l.Devices)
	case l.current() != nil:
		return *l.Device
	}
	return 0
}

// failure says why a child that ended with err did not get through its last step.
func (l childLog) failure(err error, limit time.Duration) *env.SmokeFailure {
	f := &env.SmokeFailure{Step: l.Step}
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case l.Error != "":
		// Advice on debugging follows the first line. torch.compile's only leads in to the second.
		f.Error, _, _ = strings.Cut(strings.Replace(l.Error, " raised:\n", " raised: ", 1), "\n")
	case errors.Is(err, context.DeadlineExceeded):
		f.Error, f.TimedOut = "no result within "+limit.String(), true
	case exited:
		f.Error = "Python ended with " + exit.String()
		lines := strings.Split(strings.TrimSpace(string(exit.Stderr)), "\n")
		if last := strings.Join(lines[max(0, len(lines)-stderrLines):], " "); last != "" {
			f.Error += ": " + last
		}
	case err != nil:
		f.Error = err.Error()
	default:
		f.Error = "Python ended with no result"
	}
	f.Error = strings.Join(strings.Fields(f.Error), " ")
	if characters := []rune(f.Error); len(characters) > maxError {
		f.Error = string(characters[:maxError]) + "..."
	}
	return f
}
