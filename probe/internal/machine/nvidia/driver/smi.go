package driver

import (
	"context"
	"errors"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/host/subprocess"
	"envcheck/probe/internal/machine/nvidia/nvml"
	"envcheck/probe/internal/nvsmi"
)

const (
	smiName = "nvidia-smi"
	// oldestColumns are those that every nvidia-smi knows.
	oldestColumns = "index,name,uuid,driver_version,memory.total,memory.free"
)

// The exit codes of nvidia-smi, from its manual.
const (
	smiBadArgument = 2
	smiNotLoaded   = 9
	smiNoNVML      = 12
)

func findSMI(h *host.Host) string {
	candidates := []string{h.LookPath(smiName), path.Join(wslFolder, smiName), "/usr/bin/" + smiName}
	if runtime.GOOS == "windows" {
		candidates = nil
		for name, folder := range h.Vars {
			if strings.EqualFold(name, "SystemRoot") {
				candidates = append([]string{filepath.Join(folder, "System32", smiName+".exe")}, candidates...)
			} else if strings.EqualFold(name, "ProgramFiles") {
				candidates = append(candidates, filepath.Join(folder, "NVIDIA Corporation", "NVSMI", smiName+".exe"))
			}
		}
	}
	for _, candidate := range candidates {
		if candidate != "" && h.IsFile(candidate) {
			return candidate
		}
	}
	return ""
}

// askSMI returns false where there is no nvidia-smi, or none that says anything about the driver.
func askSMI(ctx context.Context, h *host.Host) (nvml.Answer, bool) {
	program := findSMI(h)
	if program == "" {
		return nvml.Answer{}, false
	}
	var crowded atomic.Bool
	ask := func(args ...string) (string, int) {
		output, err := subprocess.Output(ctx, h, program, args...)
		if subprocess.LackedRoom(err) {
			crowded.Store(true)
		}
		if exit, failed := errors.AsType[*exec.ExitError](err); failed {
			return string(output) + string(exit.Stderr), exit.ExitCode()
		}
		return string(output), 0
	}
	header := make(chan string, 1)
	go func() {
		text, _ := ask("-q", "-d", "COMPUTE") // the shortest report that has the versions above it
		header <- text
	}()
	var table string
	var code int
	for _, newer := range []string{",mig.mode.current,compute_cap", ",mig.mode.current", ""} {
		if table, code = ask("--query-gpu="+oldestColumns+newer, "--format=csv"); code != smiBadArgument {
			break
		}
	}
	answer := parseSMITable(table)
	if len(answer.GPUs) == 0 && crowded.Load() {
		return nvml.Answer{Unasked: nvml.ErrNoRoom}, true
	}
	if len(answer.GPUs) == 0 && ctx.Err() != nil {
		answer.Driver.State = env.DriverHang
		<-header
		return answer, true
	}
	addSlices(answer.GPUs, func() string { text, _ := ask("-L"); return text })
	answer.Driver.CUDA = nvsmi.CUDAVersion(<-header)
	if len(answer.GPUs)+len(answer.Lost) > 0 || strings.Contains(table, "No devices were found") {
		return answer, true
	}
	answer.Driver.State, answer.Driver.Detail = smiFault(table, code)
	return answer, answer.Driver.State != ""
}

// smiFault reads a failure. A wrapper or a broken nvidia-smi says nothing about the driver, and gives no state.
func smiFault(output string, code int) (env.DriverState, string) {
	message, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
	message = strings.TrimSpace(message)
	switch state := nvsmi.Failure(output); {
	case code < 0:
		return env.DriverCrash, smiName + " was killed by a signal"
	case state == env.DriverMismatch:
		return state, message
	case code == smiNotLoaded:
		return env.DriverMissing, message
	case code != smiNoNVML && state != "":
		return state, message
	default:
		return "", ""
	}
}

// parseSMITable reads the output of --query-gpu, by the names in its first row.
func parseSMITable(table string) nvml.Answer {
	answer := nvml.Answer{Driver: env.Driver{Origin: probed(smiName)}}
	var columns []string
	for line := range strings.Lines(table) {
		line = strings.TrimSpace(line)
		cells := nvsmi.Cells(line)
		switch {
		case nvsmi.IsLost(line):
			answer.Lost = append(answer.Lost, env.LostGPU{Index: len(answer.GPUs) + len(answer.Lost), Error: line})
		case cells[0] == "index":
			columns = cells
		case len(cells) == len(columns):
			row := nvsmi.NewRow(columns, cells)
			if index, err := strconv.Atoi(row["index"]); err == nil {
				answer.Driver.Version = row["driver_version"]
				gpu := row.GPU()
				gpu.Index, gpu.Origin = index, probed(smiName)
				answer.GPUs = append(answer.GPUs, gpu)
			}
		}
	}
	return answer
}

// addSlices gives the GPUs in MIG mode their slices from `nvidia-smi -L`, which does not tell their memory.
func addSlices(gpus []env.GPU, list func() string) {
	var listing string
	for i := range gpus {
		gpu := &gpus[i]
		if !gpu.MIG {
			continue
		}
		if listing == "" {
			listing = list()
		}
		var below string
		_, below, gpu.MIG = strings.Cut(listing, "(UUID: "+gpu.UUID+")") // unlisted, its slices are unknown, not absent
		for line := range strings.Lines(strings.TrimSpace(below)) {
			slice, ok := nvsmi.Slice(gpu.Name, line)
			if !ok {
				break
			}
			gpu.Slices = append(gpu.Slices, slice)
		}
	}
}
