package driver

import (
	"path"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/text"
)

const (
	pciDevices      = "/sys/bus/pci/devices"
	nvidiaVendor    = "0x10de"
	displayClass    = "0x03" // NVIDIA also makes bridges, switches and sound devices
	deviceTree      = "/proc/device-tree"
	wslFolder       = "/usr/lib/wsl/lib"
	wslDevice       = "/dev/dxg"
	maxKernelRecord = 64 << 10
)

// readText returns a small file of the kernel's, or "".
func readText(h *host.Host, file string) string {
	data, _ := h.ReadHead(file, maxKernelRecord)
	return strings.Trim(string(data), " \t\r\n\x00")
}

func anyExists(h *host.Host, paths ...string) bool {
	return slices.ContainsFunc(paths, func(file string) bool {
		_, err := h.FS.Stat(file)
		return err == nil
	})
}

// IsWSL reports whether the kernel is that of the Windows Subsystem for Linux.
func IsWSL(h *host.Host) bool {
	return strings.Contains(strings.ToLower(readText(h, "/proc/sys/kernel/osrelease")), "microsoft") || anyExists(h, wslDevice)
}

// isTegra reports whether this is a Jetson. It goes by the kernel's word, since any machine can hold a Jetson's image.
func isTegra(h *host.Host) bool {
	return strings.Contains(readText(h, deviceTree+"/compatible"), "nvidia,tegra") || anyExists(h, "/dev/nvgpu", "/dev/nvhost-ctrl-gpu")
}

// tegraGPUs returns the one GPU of a Jetson, under the board's name.
func tegraGPUs(h *host.Host) []env.GPU {
	return []env.GPU{{Name: readText(h, deviceTree+"/model"), Origin: probed(deviceTree)}}
}

func inContainer(h *host.Host) bool {
	for _, name := range []string{"container", "KUBERNETES_SERVICE_HOST", "APPTAINER_CONTAINER", "SINGULARITY_CONTAINER", "NVIDIA_REQUIRE_CUDA"} {
		if h.Vars[name] != "" {
			return true
		}
	}
	return anyExists(h, "/.dockerenv", "/run/.containerenv", "/.singularity.d", "/run/systemd/container") ||
		text.ContainsAny(readText(h, "/proc/1/cgroup"), "/docker", "/kubepods", "/lxc", "/libpod", "/buildkit") ||
		readText(h, "/proc/sys/kernel/hostname") == "buildkitsandbox" // a BuildKit step has no /.dockerenv
}

// hasDeviceFiles reports whether the driver can be reached. A container sees the host's PCI bus and /proc/driver
// whether or not it was given a GPU, but it has a /dev of its own.
func (s *system) hasDeviceFiles() bool { return anyExists(s.h, "/dev/nvidiactl", wslDevice) }

func (s *system) hasHardware() bool {
	// WSL shows no GPU on its bus, but mounts this library only where Windows has NVIDIA's driver.
	return s.tegra || s.wsl && s.h.IsFile(path.Join(wslFolder, cudaSoname)) || len(pciGPUs(s.h)) > 0
}

// pciGPUs returns the sysfs folders of the NVIDIA GPUs on the bus.
func pciGPUs(h *host.Host) []string { return pciFolders(h, nvidiaVendor, displayClass) }

func pciFolders(h *host.Host, vendor string, classes ...string) []string {
	var folders []string
	devices, _ := h.FS.ReadDir(pciDevices)
	for _, device := range devices {
		folder := path.Join(pciDevices, device.Name())
		isOf := func(class string) bool { return strings.HasPrefix(readText(h, folder+"/class"), class) }
		if readText(h, folder+"/vendor") == vendor && slices.ContainsFunc(classes, isOf) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// describeUnserved says what stands in the place of NVIDIA's kernel module.
func (s *system) describeUnserved() string {
	const missing = "NVIDIA's kernel module is not loaded"
	for _, folder := range pciGPUs(s.h) {
		if link, err := s.h.FS.Readlink(folder + "/driver"); err == nil {
			return missing + "; " + path.Base(link) + " holds the GPU at " + path.Base(folder)
		}
	}
	return missing
}
