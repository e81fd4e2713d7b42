//go:build linux && cgo

package nvml

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"envcheck/probe/env"
)

// askers is how many GPUs are asked at once. Each takes some 8 ms, mostly waiting on its own firmware, and a thread.
const askers = 4

// addHealth asks about each of the GPUs, whose handles are in devices.
func (l library) addHealth(gpus []env.GPU, devices []nvml.Device) {
	if !l.has("nvmlDeviceGetComputeMode") { // the oldest of the calls
		return
	}
	ask := func(first int) {
		for i := first; i < len(gpus); i += askers {
			health := env.Health{Recovery: l.recovery(devices[i]), Fabric: l.fabric(devices[i]), Slowdown: l.slowdown(devices[i])}
			l.addComputeMode(&health, devices[i])
			l.addMemoryFaults(&health, devices[i])
			gpus[i].Health = &health
		}
	}
	var others sync.WaitGroup
	for first := 1; first < min(askers, len(gpus)); first++ {
		others.Go(func() { ask(first) })
	}
	ask(0)
	others.Wait()
}

func (l library) addComputeMode(health *env.Health, device nvml.Device) {
	switch mode, status := device.GetComputeMode(); {
	case status == nvml.ERROR_RESET_REQUIRED:
		health.Recovery = "reset"
	case status != nvml.SUCCESS:
	case mode == nvml.COMPUTEMODE_PROHIBITED:
		health.ComputeMode = "prohibited"
	case mode == nvml.COMPUTEMODE_EXCLUSIVE_PROCESS:
		health.ComputeMode = "exclusive"
		const processes = "nvmlDeviceGetComputeRunningProcesses" // go-nvml calls the newest that there is
		if l.has(processes+"_v3") || l.has(processes+"_v2") || l.has(processes) {
			health.Taken = len(known(device.GetComputeRunningProcesses())) > 0
		}
	}
}

func (l library) recovery(device nvml.Device) string {
	field := []nvml.FieldValue{{FieldId: nvml.FI_DEV_GET_GPU_RECOVERY_ACTION}}
	if !l.has("nvmlDeviceGetFieldValues") || device.GetFieldValues(field) != nvml.SUCCESS || field[0].NvmlReturn != uint32(nvml.SUCCESS) {
		return ""
	}
	switch nvml.DeviceGpuRecoveryAction(binary.NativeEndian.Uint32(field[0].Value[:])) {
	case nvml.GPU_RECOVERY_ACTION_GPU_RESET:
		return "reset"
	case nvml.GPU_RECOVERY_ACTION_NODE_REBOOT:
		return "reboot"
	case nvml.GPU_RECOVERY_ACTION_DRAIN_P2P, nvml.GPU_RECOVERY_ACTION_DRAIN_AND_RESET:
		return "drain"
	default:
		return ""
	}
}

func (l library) fabric(device nvml.Device) string {
	if !l.has("nvmlDeviceGetGpuFabricInfo") {
		return ""
	}
	switch info := known(device.GetGpuFabricInfo()); {
	case info.State == nvml.GPU_FABRIC_STATE_NOT_STARTED:
		return "not-started"
	case info.State == nvml.GPU_FABRIC_STATE_IN_PROGRESS:
		return "in-progress"
	case info.State != nvml.GPU_FABRIC_STATE_COMPLETED, info.Status == uint32(nvml.ERROR_NOT_SUPPORTED):
		return ""
	case info.Status != uint32(nvml.SUCCESS):
		return "failed"
	}
	return "up"
}

// slowdown leaves out the bare "hardware slowdown" bit, which also flickers while the clocks change.
func (l library) slowdown(device nvml.Device) string {
	var reasons uint64
	if l.has("nvmlDeviceGetCurrentClocksEventReasons") {
		reasons = known(device.GetCurrentClocksEventReasons())
	} else if l.has("nvmlDeviceGetCurrentClocksThrottleReasons") {
		reasons = known(device.GetCurrentClocksThrottleReasons())
	}
	switch {
	case reasons&nvml.ClocksThrottleReasonHwThermalSlowdown != 0:
		return "heat"
	case reasons&nvml.ClocksThrottleReasonHwPowerBrakeSlowdown != 0:
		return "power-brake"
	}
	return ""
}

func (l library) addMemoryFaults(health *env.Health, device nvml.Device) {
	if l.has("nvmlDeviceGetTotalEccErrors") {
		health.Uncorrected = int(min(math.MaxInt32, known(device.GetTotalEccErrors(nvml.MEMORY_ERROR_TYPE_UNCORRECTED, nvml.VOLATILE_ECC))))
	}
	if l.has("nvmlDeviceGetRemappedRows") {
		if _, _, pending, failed, status := device.GetRemappedRows(); status == nvml.SUCCESS {
			if failed {
				health.Remap = "failed"
			} else if pending {
				health.Remap = "pending"
			}
			return
		}
	}
	// Older GPUs retire whole pages.
	if l.has("nvmlDeviceGetRetiredPagesPendingStatus") && known(device.GetRetiredPagesPendingStatus()) == nvml.FEATURE_ENABLED {
		health.Remap = "pending"
	}
}
