//go:build linux && cgo

package nvml

import (
	"fmt"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"envcheck/probe/env"
)

const supported = true

// library is a loaded NVML.
type library struct{ nvml.Interface }

// has reports whether the driver has these calls. Symbols bind lazily, so calling one that it lacks kills the process.
func (l library) has(symbols ...string) bool {
	for _, symbol := range symbols {
		if l.Extensions().LookupSymbol(symbol) != nil {
			return false
		}
	}
	return true
}

// query runs in the child. It never shuts NVML down: the exit that follows does that sooner.
func query(path string, send func(message)) {
	answer := Answer{Driver: env.Driver{Origin: origin()}}
	send(message{Answer: answer})

	l := library{nvml.New(nvml.WithLibraryPath(path))}
	status := l.Init()
	if status == nvml.SUCCESS {
		answer.Driver.Version, answer.Driver.CUDA = known(l.SystemGetDriverVersion()), l.cudaVersion()
		send(message{Answer: answer})
		var devices []nvml.Device
		if devices, status = l.listGPUs(&answer); status == nvml.SUCCESS {
			send(message{Answer: answer, Listed: true})
			l.addHealth(answer.GPUs, devices)
		}
	}
	if status != nvml.SUCCESS {
		answer.Driver.State, answer.Driver.Detail = stateOf(status), status.Error()
	}
	send(message{Answer: answer, Done: true, Unloaded: status == nvml.ERROR_LIBRARY_NOT_FOUND})
}

func stateOf(status nvml.Return) env.DriverState {
	switch status {
	case nvml.ERROR_DRIVER_NOT_LOADED:
		return env.DriverMissing
	case nvml.ERROR_LIB_RM_VERSION_MISMATCH:
		return env.DriverMismatch
	default:
		return env.DriverError
	}
}

// known returns a call's value, or the zero value where it failed.
func known[T any](value T, status nvml.Return) T {
	if status != nvml.SUCCESS {
		var none T
		return none
	}
	return value
}

func (l library) cudaVersion() string {
	if !l.has("nvmlSystemGetCudaDriverVersion") {
		return ""
	}
	version := known(l.SystemGetCudaDriverVersion())
	if version <= 0 {
		return ""
	}
	return fmt.Sprintf("%d.%d", version/1000, version%1000/10)
}

// listGPUs returns the handles of the GPUs that it adds to the answer.
func (l library) listGPUs(answer *Answer) ([]nvml.Device, nvml.Return) {
	count, status := l.DeviceGetCount()
	if status != nvml.SUCCESS {
		return nil, status
	}
	var devices []nvml.Device
	for position := range count {
		index := len(answer.GPUs) + len(answer.Lost)
		var gpu env.GPU
		device, status := l.DeviceGetHandleByIndex(position)
		if status == nvml.SUCCESS {
			gpu, status = l.describe(device)
		}
		switch status {
		case nvml.SUCCESS:
			gpu.Index = index
			answer.GPUs, devices = append(answer.GPUs, gpu), append(devices, device)
		case nvml.ERROR_NO_PERMISSION:
			// A cgroup keeps it for another job, and CUDA does not count it.
		default:
			answer.Lost = append(answer.Lost, env.LostGPU{Index: index, Error: status.Error()})
		}
	}
	return devices, nvml.SUCCESS
}

func (l library) describe(device nvml.Device) (env.GPU, nvml.Return) {
	name, status := device.GetName()
	if isOutOfReach(status) {
		return env.GPU{}, status
	}
	memory, memoryStatus := memoryOf(device)
	if isOutOfReach(memoryStatus) {
		return env.GPU{}, memoryStatus
	}
	gpu := env.GPU{Name: known(name, status), UUID: known(device.GetUUID()), Memory: memory, Origin: origin()}
	if l.has("nvmlDeviceGetCudaComputeCapability") {
		if major, minor, status := device.GetCudaComputeCapability(); status == nvml.SUCCESS {
			gpu.Capability = fmt.Sprintf("%d.%d", major, minor)
		}
	}
	gpu.Slices, gpu.MIG = l.slicesOf(device)
	return gpu, nvml.SUCCESS
}

func isOutOfReach(status nvml.Return) bool {
	return status == nvml.ERROR_GPU_IS_LOST || status == nvml.ERROR_RESET_REQUIRED
}

// memoryOf leaves the memory unknown where it is shared with the processor, or hidden from a MIG tenant.
func memoryOf(device nvml.Device) (env.Memory, nvml.Return) {
	info, status := device.GetMemoryInfo()
	if status != nvml.SUCCESS || info.Total == 0 {
		return env.Memory{}, status
	}
	return env.Memory{TotalMiB: int(info.Total >> 20), FreeMiB: new(int(info.Free >> 20))}, status
}

// slicesOf returns false for a GPU that is not in MIG mode, and for one whose slices may not be listed:
// MIG mode with no slices would say that the GPU cannot be used.
func (l library) slicesOf(device nvml.Device) ([]env.Slice, bool) {
	if !l.has("nvmlDeviceGetMigMode", "nvmlDeviceGetMaxMigDeviceCount", "nvmlDeviceGetMigDeviceHandleByIndex") {
		return nil, false
	}
	if mode, _, status := device.GetMigMode(); status != nvml.SUCCESS || mode != nvml.DEVICE_MIG_ENABLE {
		return nil, false
	}
	limit, status := device.GetMaxMigDeviceCount()
	complete := status == nvml.SUCCESS
	var slices []env.Slice
	for position := range known(limit, status) {
		slice, status := device.GetMigDeviceHandleByIndex(position)
		if status != nvml.SUCCESS {
			complete = complete && status == nvml.ERROR_NOT_FOUND
			continue
		}
		slices = append(slices, env.Slice{Name: known(slice.GetName()), UUID: known(slice.GetUUID()), Memory: known(memoryOf(slice))})
	}
	return slices, complete || len(slices) > 0
}
