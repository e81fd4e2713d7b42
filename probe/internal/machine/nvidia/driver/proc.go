package driver

import (
	"context"
	"path"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/host"
)

const procFolder = "/proc/driver/nvidia"

// moduleVersion returns the version of the loaded kernel module, or "".
func moduleVersion(h *host.Host) string {
	banner, _, _ := strings.Cut(readText(h, procFolder+"/version"), "\n")
	for word := range strings.FieldsSeq(banner + " " + readText(h, "/sys/module/nvidia/version")) {
		if isDriverVersion(word) {
			return word
		}
	}
	return ""
}

func isDriverVersion(s string) bool { return version.IsNumber(s) && strings.Contains(s, ".") }

// procGPUs lists the GPUs that the module serves. It returns false if ctx ends first: these files wait on the driver.
func procGPUs(ctx context.Context, h *host.Host, container bool) ([]env.GPU, bool) {
	done := make(chan []env.GPU, 1)
	go func() { done <- readProcGPUs(h, container) }()
	select {
	case gpus := <-done:
		return gpus, true
	case <-ctx.Done():
		return nil, false
	}
}

func readProcGPUs(h *host.Host, container bool) []env.GPU {
	var gpus []env.GPU
	folders, _ := h.FS.ReadDir(procFolder + "/gpus")
	for _, folder := range folders {
		file := path.Join(procFolder, "gpus", folder.Name(), "information")
		facts := map[string]string{}
		for line := range strings.Lines(readText(h, file)) {
			key, value, _ := strings.Cut(line, ":")
			facts[key] = strings.TrimSpace(value)
		}
		if facts["GPU Excluded"] == "Yes" || facts["Blacklisted"] == "Yes" {
			continue
		}
		if minor := facts["Device Minor"]; container && !anyExists(h, "/dev/nvidia"+minor) {
			continue // the host's, and not passed in
		}
		gpu := env.GPU{Index: len(gpus), Origin: probed(file)}
		// A GPU that nothing has opened yet shows placeholders.
		if name := facts["Model"]; name != "Unknown" {
			gpu.Name = name
		}
		if uuid := facts["GPU UUID"]; !strings.Contains(uuid, "?") {
			gpu.UUID = uuid
		}
		gpus = append(gpus, gpu)
	}
	return gpus
}
