// Package nvml asks NVIDIA's management library about the driver and the GPUs.
//
// The library runs in a child process, a second copy of this program, since a broken driver may hang or kill its caller.
package nvml

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/host/subprocess"
)

// Source names NVML as the origin of a fact.
const Source = "NVML"

// UnknownError is NVML's message where it has no other.
const UnknownError = "Unknown Error"

const (
	childArgument = "--envcheck-nvml-child"
	// linePrefix tells the child's lines from whatever the driver prints.
	linePrefix = "envcheck-nvml "
)

// ErrNoRoom is the fault of a limit, and not of the driver.
var ErrNoRoom = errors.New("there was no room for a process to ask it; see ulimit -u and ulimit -v")

// Answer is what a driver said of itself. The GPUs are in PCI order, with Visible not yet set.
type Answer struct {
	Driver env.Driver
	GPUs   []env.GPU
	Lost   []env.LostGPU
	// Unasked says why the question never reached the driver, which may well be sound.
	Unasked error `json:"-"`
}

// message is one line from the child. Each holds all that is known so far, so that a later hang loses nothing.
type message struct {
	Answer   Answer
	Listed   bool // all is known but the GPUs' health
	Done     bool
	Unloaded bool // the library could not be loaded
}

// served is set once this program has shown that a copy of it would act as the child.
var served atomic.Bool

// Serve does the child's work and exits if this process is the child, and otherwise returns.
func Serve() {
	if !supported {
		return
	}
	if len(os.Args) != 3 || os.Args[1] != childArgument {
		served.Store(true)
		return
	}
	query(os.Args[2], func(m message) {
		line, _ := json.Marshal(m) // plain data always encodes
		_, _ = fmt.Printf("\n%s%s\n", linePrefix, line)
	})
	os.Exit(0)
}

// Ask asks the NVML library at a path, until ctx ends. It returns false where NVML cannot be asked at all.
func Ask(ctx context.Context, h *host.Host, library string) (Answer, bool) {
	self, err := os.Executable()
	if err != nil || !served.Load() {
		return Answer{}, false
	}
	output, err := subprocess.Output(ctx, h, self, childArgument, library)
	last, started := lastMessage(output)
	answer := last.Answer
	exit, died := errors.AsType[*exec.ExitError](err)
	switch {
	case last.Done:
		return answer, !last.Unloaded
	case subprocess.LackedRoom(err):
		return Answer{Unasked: ErrNoRoom}, true
	case ctx.Err() != nil && !started:
		return Answer{Unasked: errors.New("the process that asks NVML did not start in time")}, true
	case ctx.Err() != nil:
		answer.Driver.State = env.DriverHang
	case last.Listed:
		return answer, true // it may have been refused a thread, and the job asks none of this
	case !started:
		return Answer{}, false // the child never reached the driver, so the fault is not the driver's
	default:
		answer.Driver.State, answer.Driver.Detail = env.DriverCrash, "the process that asked NVML died"
		if died {
			answer.Driver.Detail += ": " + causeOfDeath(exit)
		}
	}
	answer.Driver.Origin = origin()
	return answer, true
}

func origin() env.Origin { return env.Origin{Source: Source, Basis: env.Probed} }

func lastMessage(output []byte) (last message, found bool) {
	for line := range bytes.Lines(output) {
		var next message
		if body, ours := bytes.CutPrefix(line, []byte(linePrefix)); ours && json.Unmarshal(body, &next) == nil {
			last, found = next, true
		}
	}
	return last, found
}

// causeOfDeath prefers the first line of standard error, where Go's runtime names the signal and the loader a symbol.
func causeOfDeath(exit *exec.ExitError) string {
	if line, _, _ := bytes.Cut(bytes.TrimSpace(exit.Stderr), []byte("\n")); len(line) > 0 {
		return string(line)
	}
	return exit.String()
}
