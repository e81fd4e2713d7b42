// Package devnodes finds the files in /dev that CUDA needs and cannot use.
package devnodes

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
)

const (
	control = "/dev/nvidiactl"
	uvm     = "/dev/nvidia-uvm"
	// The kernel's own devices have the same major everywhere: /dev/null and its kin, and the terminals.
	memoryMajor, terminalMajor = 1, 5
	controlMinor               = 255
)

type checker struct {
	h         *host.Host
	container bool
	open      func(path string) error
	drivers   map[uint32][]string // by major
}

func newChecker(h *host.Host, container bool) checker {
	c := checker{h: h, container: container, open: h.TryDevice}
	c.drivers = c.driversByMajor()
	return c
}

// Faults returns what keeps CUDA from every GPU. reached says that the driver has listed some GPU.
// It is for Linux with NVIDIA's kernel module: WSL and Jetson have other nodes.
func Faults(h *host.Host, container, reached bool) []env.NodeFault {
	return newChecker(h, container).faults(reached)
}

func (c checker) faults(reached bool) []env.NodeFault {
	gpus := c.gpuNodes()
	switch fault := c.examine(control, !reached); {
	case fault.State == env.NodeAbsent && (reached || c.container && len(gpus) == 0):
		return nil // the GPU is reached in some other way, or the container was given none
	case fault.State != "":
		return []env.NodeFault{fault}
	}
	// A scheduler masks or denies other jobs' GPUs, so only the loss of all is a fault.
	// Opening one starts the GPU, which is slow, and needless once the driver has reached it.
	var faults []env.NodeFault
	for _, node := range gpus {
		fault := c.examine(node, !reached)
		if fault.State != env.NodeMasked && fault.State != env.NodeDenied {
			faults = nil
			break
		}
		faults = append(faults, fault)
	}
	if len(faults) > 0 || !reached {
		return faults
	}
	return c.uvmFaults()
}

// Withheld reports whether some GPU's node is masked, for which the driver answers as if the GPU were broken.
func Withheld(h *host.Host) bool {
	c := newChecker(h, false)
	return slices.ContainsFunc(c.gpuNodes(), func(node string) bool { return c.examine(node, false).State == env.NodeMasked })
}

func (c checker) gpuNodes() []string {
	var nodes []string
	entries, _ := c.h.FS.ReadDir("/dev")
	for _, entry := range entries {
		if number, ok := strings.CutPrefix(entry.Name(), "nvidia"); ok && number != "" && strings.Trim(number, "0123456789") == "" {
			nodes = append(nodes, "/dev/"+entry.Name())
		}
	}
	return nodes
}

// uvmFaults allows for what libcuda mends as it starts. NVML does not use this node, and so has not done that yet.
func (c checker) uvmFaults() []env.NodeFault {
	fault := c.examine(uvm, true)
	if fault.State == "" {
		return nil
	}
	if byCgroup := fault.Detail == syscall.EPERM.Error(); !byCgroup {
		switch c.repair(uvm) {
		case certain:
			return nil
		case possible:
			fault.Doubtful = true
		case impossible:
		}
	}
	return []env.NodeFault{fault}
}

// examine returns a fault with no State for a node that is sound, or of which nothing can be learnt.
func (c checker) examine(node string, open bool) env.NodeFault {
	fault := env.NodeFault{Path: node}
	info, err := c.h.FS.Stat(node)
	if err == nil {
		if fault.Detail = c.impostor(node, info); fault.Detail != "" {
			fault.State = env.NodeMasked
			return fault
		}
		if open {
			err = c.open(node)
		}
	}
	var errno syscall.Errno
	switch {
	case !errors.As(err, &errno):
	case errno == syscall.ENOENT:
		fault.State = env.NodeAbsent
	case errno == syscall.ENXIO:
		fault.State, fault.Detail = env.NodeAbsent, "no driver is behind it"
	case errno == syscall.EACCES, errno == syscall.EPERM:
		fault.State, fault.Detail = env.NodeDenied, errno.Error()
	}
	return fault
}

// impostor says what stands in a node's place, or returns "". A sandbox numbers devices in its own way, so a major
// is wrong only where it is known to be another driver's.
func (c checker) impostor(node string, info fs.FileInfo) string {
	major, minor, isDevice := host.DeviceNumbers(info)
	if !isDevice {
		return "it is not a character device"
	}
	owners := c.drivers[major]
	isOwner := func(name string) bool {
		return strings.HasPrefix(name, "nvidia") && (name == uvmDriver) == (node == uvm)
	}
	otherDriver := major == memoryMajor || major == terminalMajor || len(owners) > 0 && !slices.ContainsFunc(owners, isOwner)
	otherNode := node == uvm && minor != 0 || node != uvm && (node == control) != (minor == controlMinor)
	if otherDriver || otherNode && len(owners) > 0 {
		return fmt.Sprintf("it is another device, %d:%d", major, minor)
	}
	return ""
}
