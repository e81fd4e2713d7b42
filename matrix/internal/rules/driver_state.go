package rules

import (
	"cmp"

	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

type driverFault struct{ message, symptom, fix string }

const resetAdvice = "Look for Xid errors in dmesg. If there are any, the machine needs a GPU reset or a reboot."

var driverFaults = map[env.DriverState]driverFault{
	env.DriverMissing: {"there is an NVIDIA GPU, but no driver is loaded", "Found no NVIDIA driver on your system",
		"Install the NVIDIA driver, or load it with `sudo modprobe nvidia`. After a kernel update, rebuild its module."},
	env.DriverMismatch: {"the driver's kernel module and its libraries differ in version", "Driver/library version mismatch, or CUDA error 803",
		"Reboot, so that the updated module loads. If that does not help, reinstall the driver."},
	env.DriverStub: {"the toolkit's stub libcuda would load in place of the driver's", "CUDA driver is a stub library (error 34)",
		"Take the stubs folder off LD_LIBRARY_PATH; it is for linking only."},
	env.DriverNoLibrary: {"the driver is loaded, but the loader finds no libcuda", "libcuda.so.1: cannot open shared object file",
		"Install the driver's compute libraries and run ldconfig. In a container, add compute to NVIDIA_DRIVER_CAPABILITIES."},
	env.DriverHang:  {"the driver does not answer", "nvidia-smi and the job hang", resetAdvice + " If it is only slow, raise --timeout."},
	env.DriverCrash: {"asking the driver crashed the process", "a crash at the first CUDA call", "Reinstall the driver. " + resetAdvice},
	env.DriverError: {"the driver answers with an error", "CUDA unknown error, or initialization error", resetAdvice},
}

var driverState = &Rule{
	ID:   "driver-state",
	Doc:  "the driver is missing, mismatched, a stub, or does not answer",
	Idle: "the driver itself was not asked",
	Run: func(p *Pass) {
		driver := p.Env.Driver
		p.Checked = p.Env.Machine != nil && driver != nil
		devices := p.outOfReach()
		switch {
		case driver == nil:
			if p.Env.Machine != nil {
				p.skip("this machine has no NVIDIA GPU")
			}
		case len(devices.Nodes) > 0 && (driver.State == env.DriverError || driver.State == env.DriverMissing):
			p.reportNodes(devices.Nodes) // they are why it fails
		case p.containerWithoutGPU():
			p.Checked = false
			p.skip("this container has no GPU")
		case p.needsOpenModule() != nil:
			p.reportClosedModule(p.needsOpenModule())
		case driver.State == env.DriverError && len(devices.Lost) > 0:
			p.Checked = false
			p.skip("every GPU is lost")
		case driver.State != "":
			p.reportDriverFault(driver)
		case driver.Compat:
			p.judgeForwardCompatibility(driver)
		}
		if len(devices.Nodes) > 0 && driver != nil && driver.State == "" {
			p.reportNodes(devices.Nodes)
		}
		p.judgeImageLibcuda()
	},
}

func (p *Pass) containerWithoutGPU() bool {
	machine, driver := p.Env.Machine, p.Env.Driver
	return machine != nil && machine.Container && len(p.AllGPUs) == 0 && (driver == nil || driver.State == env.DriverMissing)
}

func (p *Pass) reportDriverFault(driver *env.Driver) {
	fault, known := driverFaults[driver.State]
	if !known {
		fault = driverFaults[env.DriverError]
	}
	if driver.Compat && driver.State == env.DriverMismatch {
		fault.fix = "Take the compat folder off the library path: its libcuda is older than the driver."
	}
	p.report(finding.Finding{
		Severity: finding.Error,
		Subject:  driverSubject,
		Message:  fault.message,
		Evidence: []finding.Evidence{fact(driver.Origin, "%s", cmp.Or(driver.Detail, string(driver.State)))},
		Symptom:  fault.symptom,
		Fix:      fault.fix,
	})
}

func (p *Pass) judgeForwardCompatibility(driver *env.Driver) {
	consumer := p.ConsumerGPUs()
	if driver.Library == nil || len(consumer) == 0 && !p.Driver.CompatUnlisted {
		return
	}
	f := finding.Finding{
		Severity: finding.Error,
		Subject:  driverSubject,
		Evidence: []finding.Evidence{
			fact(driver.Library.Origin, "%s is version %s", driver.Library.Path, driver.Library.Version),
			fact(driver.Origin, "the kernel module is %s", driver.Version),
		},
		Symptom:   compatUnsupported,
		Fix:       "Take the compat folder off the library path, or remove the cuda-compat package.",
		Reference: compatReference,
	}
	if len(consumer) > 0 {
		f.GPUs, f.Message = gpuNames(consumer), compatOnConsumer+consumer[0].Label()
	} else {
		// NVIDIA also drops from its table the branches that are merely past their end of life.
		f.Severity, f.Symptom = finding.Warning, compatMismatch
		f.Message = "a forward-compatibility libcuda would load, and it is not made for branch " + p.Driver.Module
	}
	p.report(f)
}
