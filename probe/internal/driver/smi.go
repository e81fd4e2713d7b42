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

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/nvml"
	"envcheck/probe/internal/run"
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
	smi := func(args ...string) (string, int) {
		output, err := run.Output(ctx, h, program, args...)
		if exit, failed := errors.AsType[*exec.ExitError](err); failed {
			return string(output) + string(exit.Stderr), exit.ExitCode()
		}
		return string(output), 0
	}
	header := make(chan string, 1)
	go func() {
		text, _ := smi("-q", "-d", "COMPUTE") // the shortest report that has the versions above it
		header <- text
	}()
	var table string
	var code int
	for _, newer := range []string{",mig.mode.current,compute_cap", ",mig.mode.current", ""} {
		if table, code = smi("--query-gpu="+oldestColumns+newer, "--format=csv"); code != smiBadArgument {
			break
		}
	}
	answer := parseSMITable(table)
	if len(answer.GPUs) == 0 && ctx.Err() != nil {
		answer.Driver.State = env.DriverHang
		<-header
		return answer, true
	}
	addSlices(answer.GPUs, func() string { text, _ := smi("-L"); return text })
	answer.Driver.CUDA = headerVersion(<-header, "CUDA Version", "CUDA UMD Version")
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
	switch {
	case code < 0:
		return env.DriverCrash, smiName + " was killed by a signal"
	case strings.Contains(output, "version mismatch"):
		return env.DriverMismatch, message
	case code == smiNotLoaded:
		return env.DriverMissing, message
	case code != smiNoNVML && strings.Contains(output, "Failed to initialize NVML"):
		return env.DriverError, message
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
		cells := strings.Split(line, ", ")
		switch {
		case containsAny(line, "Unable to determine the device handle", "GPU is lost"):
			answer.Lost = append(answer.Lost, line)
		case cells[0] == "index":
			columns = cells
		case len(cells) == len(columns):
			row := smiRow(columns, cells)
			if index, err := strconv.Atoi(row["index"]); err == nil {
				answer.Driver.Version = row["driver_version"]
				answer.GPUs = append(answer.GPUs, smiGPU(index, row))
			}
		}
	}
	return answer
}

// smiRow leaves out the cells that hold no value, such as [N/A] and [Insufficient Permissions].
func smiRow(columns, cells []string) map[string]string {
	row := map[string]string{}
	for i, cell := range cells {
		if !strings.HasPrefix(cell, "[") && cell != "N/A" {
			row[strings.TrimSuffix(columns[i], " [MiB]")] = strings.TrimSuffix(cell, " MiB")
		}
	}
	return row
}

func smiGPU(index int, row map[string]string) env.GPU {
	gpu := env.GPU{
		Index: index, Name: row["name"], UUID: row["uuid"], Capability: row["compute_cap"],
		MIG: row["mig.mode.current"] == "Enabled", Origin: probed(smiName),
	}
	gpu.TotalMiB, _ = strconv.Atoi(row["memory.total"])
	if free, err := strconv.Atoi(row["memory.free"]); err == nil && gpu.TotalMiB > 0 {
		gpu.FreeMiB = &free
	}
	return gpu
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
			words := strings.Fields(line)
			if len(words) < 2 || words[0] != "MIG" {
				break
			}
			gpu.Slices = append(gpu.Slices, env.Slice{
				Name: gpu.Name + " MIG " + words[1], UUID: strings.TrimSuffix(words[len(words)-1], ")"),
			})
		}
	}
}

// headerVersion returns the version that follows one of the labels.
func headerVersion(report string, labels ...string) string {
	for _, label := range labels {
		_, rest, _ := strings.Cut(report, label)
		if words := strings.Fields(strings.TrimLeft(rest, " :")); len(words) > 0 && versionFields(words[0]) != nil {
			return words[0]
		}
	}
	return ""
}
