// Package driver finds the NVIDIA driver and the GPUs, and tells apart the ways in which a driver fails.
package driver

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/ldpath"
	"envcheck/probe/internal/machine/nvidia/nvml"
)

// Result is what Probe found. Driver is nil on a machine with no sign of an NVIDIA GPU.
type Result struct {
	Machine  env.Machine
	GPUs     []env.GPU
	Driver   *env.Driver
	Problems []env.Problem
	// Unasked says why nothing is known.
	Unasked error
}

// Probe asks NVML, or else nvidia-smi, or else the kernel's files. All of them together get one timeout.
func Probe(ctx context.Context, h *host.Host, timeout time.Duration) Result {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	s := newSystem(h)
	answer, asked := s.ask(ctx)
	if answer.Unasked != nil {
		return Result{Unasked: answer.Unasked}
	}
	driver := &answer.Driver
	working := asked && driver.State == "" && (len(answer.GPUs) > 0 || !s.tegra) // a Jetson always has a GPU
	hardware := len(answer.GPUs)+len(answer.Lost) > 0 || s.hasHardware()
	result := Result{Machine: env.Machine{Hardware: hardware, Container: inContainer(h)}}

	if !working && !showsDriver(driver.State) {
		if !hardware && s.module == "" && (!asked || runtime.GOOS != "windows") {
			result.GPUs = s.amdGPUs()
			return result // libraries alone mean nothing: images and shared file systems carry them everywhere
		}
		s.explainSilence(ctx, &answer, result.Machine.Container)
	}
	if driver.Version == "" {
		driver.Version = s.module
	}
	result.Machine.Devices = s.devices(ctx, answer, asked, result.Machine.Container)
	var lost []string
	for _, gpu := range answer.Lost {
		lost = append(lost, fmt.Sprintf("GPU %d cannot be reached: %s", gpu.Index, gpu.Error))
	}
	switch {
	case driver.State == env.DriverHang:
		driver.Detail = fmt.Sprintf("%s gave no answer within %s", driver.Source, timeout)
	case driver.State == env.DriverMismatch:
		driver.Detail = cmp.Or(s.describeMismatch(), driver.Detail)
	case len(answer.GPUs) == 0 && len(answer.Lost) > 0:
		driver.State, driver.Detail, lost = env.DriverError, strings.Join(lost, "; "), nil
	}
	if runtime.GOOS != "windows" {
		s.checkLibcuda(driver, working)
	}

	s.allowForMPS(answer.GPUs)
	MarkVisible(answer.GPUs, h.Vars)
	result.GPUs, result.Driver = answer.GPUs, driver
	for _, cause := range lost {
		result.Problems = append(result.Problems, env.Problem{Cause: cause, Source: driver.Source})
	}
	return result
}

// system is a machine, with the facts that several steps need.
type system struct {
	h      *host.Host
	search *ldpath.Search
	module string // the loaded kernel module's version
	wsl    bool
	tegra  bool
}

func newSystem(h *host.Host) *system {
	return &system{h: h, search: ldpath.New(h), module: moduleVersion(h), wsl: IsWSL(h), tegra: isTegra(h)}
}

func probed(source string) env.Origin { return env.Origin{Source: source, Basis: env.Probed} }

// ask returns false where there is nobody to ask. A hang or a crash is an answer: nvidia-smi would only repeat it.
func (s *system) ask(ctx context.Context) (nvml.Answer, bool) {
	if !s.h.Runs {
		return nvml.Answer{}, false
	}
	if library, found := s.findLibrary(nvmlSoname); found {
		if library.inStubsFolder() {
			return nvml.Answer{}, false // it denies that there is a driver, to nvidia-smi too, yet CUDA does not load it
		}
		if answer, asked := nvml.Ask(ctx, s.h, library.Path); asked {
			return answer, true
		}
	}
	return askSMI(ctx, s.h)
}

// showsDriver reports whether only a real driver fails in this way.
func showsDriver(state env.DriverState) bool {
	return state == env.DriverHang || state == env.DriverCrash || state == env.DriverMismatch
}

// explainSilence fills in from the kernel's files why the driver gave an error, or what it would have said.
func (s *system) explainSilence(ctx context.Context, answer *nvml.Answer, container bool) {
	driver := &answer.Driver
	switch {
	case s.tegra:
		// Its GPU has a kernel driver of its own, which NVML mostly does not know.
		*answer = nvml.Answer{Driver: env.Driver{Origin: probed(deviceTree)}, GPUs: tegraGPUs(s.h)}
	case container && !s.hasDeviceFiles():
		*driver = env.Driver{State: env.DriverMissing, Detail: "the host has an NVIDIA GPU, but this container was given no device for it", Origin: probed("/dev")}
	case s.wsl || runtime.GOOS == "windows":
		// There is no kernel module to look for.
		if driver.State == "" {
			driver.Origin = probed(wslFolder)
		}
	case s.module == "":
		*driver = env.Driver{State: env.DriverMissing, Detail: s.describeUnserved(), Origin: probed(pciDevices)}
	case driver.State != "":
		driver.State = env.DriverError // not missing, whatever it said: the module is loaded
	default:
		driver.Origin = probed(procFolder)
		var inTime bool
		if answer.GPUs, inTime = procGPUs(ctx, s.h, container); !inTime {
			driver.State = env.DriverHang
		}
	}
}
