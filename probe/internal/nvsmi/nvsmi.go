// Package nvsmi reads the pieces of nvidia-smi's output that the live probe and the reader of pasted text share.
package nvsmi

import (
	"cmp"
	"strconv"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/text"
)

// DriverVersion returns the driver's version from the table's header or the top of -q.
func DriverVersion(report string) string {
	return Version(report, "Driver Version", "KMD Version", "DRIVER version")
}

// CUDAVersion returns the newest CUDA that the driver supports, from the same places.
func CUDAVersion(report string) string {
	return Version(report, "CUDA Version", "CUDA UMD Version", "CUDA version")
}

// Version returns the dotted version that follows one of the labels.
func Version(report string, labels ...string) string {
	for _, label := range labels {
		_, rest, _ := strings.Cut(report, label)
		if version := text.NumbersAfter(strings.TrimLeft(rest, " :"), ""); strings.Contains(version, ".") {
			return version
		}
	}
	return ""
}

// Failure returns the state of the driver that a message of nvidia-smi shows, or "".
func Failure(message string) env.DriverState {
	switch {
	case strings.Contains(message, "version mismatch"):
		return env.DriverMismatch
	case text.ContainsAny(message, "t communicate with the NVIDIA driver", "NVML: Driver Not Loaded"):
		return env.DriverMissing
	case strings.Contains(message, "Failed to initialize NVML"):
		return env.DriverError
	}
	return ""
}

// IsLost reports whether a line stands in for a GPU that does not answer.
func IsLost(line string) bool {
	return text.ContainsAny(line, "Unable to determine the device handle", "GPU is lost")
}

// Cells splits a line of --query-gpu's output, also as a spreadsheet saves it.
func Cells(line string) []string {
	cells := strings.Split(strings.ReplaceAll(line, ";", ","), ",")
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, "\" \r\n")
	}
	return cells
}

// Row is a line of --query-gpu's output, by column.
type Row map[string]string

// NewRow pairs columns with as many cells. It leaves out those that hold no value, such as [N/A].
func NewRow(columns, cells []string) Row {
	row := Row{}
	for i, cell := range cells {
		if !strings.HasPrefix(cell, "[") && cell != "N/A" {
			column, _, _ := strings.Cut(columns[i], " [")
			row[column] = cell
		}
	}
	return row
}

// GPU returns what the row says of its GPU, but for the index.
func (r Row) GPU() env.GPU {
	return env.GPU{
		Name: cmp.Or(r["name"], r["gpu_name"]), UUID: cmp.Or(r["uuid"], r["gpu_uuid"]), Capability: r["compute_cap"],
		MIG: r["mig.mode.current"] == "Enabled", Memory: Memory(r["memory.total"], r["memory.free"]),
	}
}

// Memory reads two sizes in MiB, with or without the unit.
func Memory(total, free string) env.Memory {
	var memory env.Memory
	memory.TotalMiB, _ = MiB(total)
	if size, ok := MiB(free); ok && memory.TotalMiB > 0 {
		memory.FreeMiB = &size
	}
	return memory
}

// MiB reads one size.
func MiB(size string) (int, bool) {
	number, err := strconv.ParseUint(strings.TrimSpace(strings.TrimSuffix(size, "MiB")), 10, 31)
	if err != nil {
		return 0, false
	}
	return int(number), true
}

// Slice reads a line of -L that lists a MIG instance of the named GPU.
func Slice(gpu, line string) (env.Slice, bool) {
	words := strings.Fields(line)
	if len(words) < 3 || words[0] != "MIG" || words[2] != "Device" {
		return env.Slice{}, false
	}
	_, uuid, _ := strings.Cut(line, "(UUID:")
	return env.Slice{Name: gpu + " MIG " + words[1], UUID: strings.Trim(uuid, ") \r\n")}, true
}
