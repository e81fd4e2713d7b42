package env

// GPU is one physical or target GPU.
type GPU struct {
	Index int    `json:"index"`
	Name  string `json:"name,omitempty"`
	UUID  string `json:"uuid,omitempty"`
	// Capability is the compute capability, as in "8.6".
	Capability string `json:"capability,omitempty"`
	// CapabilityFromName marks a Capability that was looked up rather than seen. Each check looks it up again.
	CapabilityFromName bool `json:"capability_from_name,omitempty"`
	// Visible is false for a GPU that CUDA will not offer to the job.
	Visible bool `json:"visible"`
	Memory
	// MIG is set where the GPU is in MIG mode, and so is usable only through its Slices.
	MIG    bool    `json:"mig,omitempty"`
	Slices []Slice `json:"mig_slices,omitempty"`
	// Health is nil where the driver was not asked.
	Health *Health `json:"health,omitempty"`
	Origin
}

// Slice is one MIG instance.
type Slice struct {
	Name    string `json:"name,omitempty"`
	UUID    string `json:"uuid,omitempty"`
	Visible bool   `json:"visible"`
	Memory
}

// Memory is the memory of a GPU or a slice. FreeMiB is nil where it is not known, since 0 is a real value.
type Memory struct {
	TotalMiB int  `json:"memory_total_mib,omitempty"`
	FreeMiB  *int `json:"memory_free_mib,omitempty"`
}

// Driver is the NVIDIA driver.
type Driver struct {
	// Version is the kernel module's; under WSL 2, the Windows driver's. It may be a bare branch, as in "535".
	Version string `json:"version,omitempty"`
	// CUDA is the newest CUDA that the driver supports in full.
	CUDA string `json:"cuda,omitempty"`
	// CUDAFromVersion marks a CUDA that was looked up rather than seen. Each check looks it up again.
	CUDAFromVersion bool        `json:"cuda_from_version,omitempty"`
	State           DriverState `json:"state,omitempty"`
	// Detail is the evidence for State: the driver's own message, or the two versions that differ.
	Detail string `json:"detail,omitempty"`
	// Library is the libcuda that a job would load, with the version in its file name.
	Library *Component `json:"library,omitempty"`
	// Compat is set where Library is a forward-compatibility copy from cuda-compat.
	Compat bool `json:"compat,omitempty"`
	Origin
}

// DriverState is what is wrong with the driver. It is empty for one that works.
type DriverState string

// The ways in which a driver fails.
const (
	DriverMissing   DriverState = "missing"    // no kernel module is loaded, or a container was given none
	DriverMismatch  DriverState = "mismatch"   // the kernel module and the libraries differ in version
	DriverStub      DriverState = "stub"       // the toolkit's stub libcuda would load
	DriverNoLibrary DriverState = "no-library" // the driver answers, but the loader finds no libcuda
	DriverHang      DriverState = "hang"       // it did not answer in time
	DriverCrash     DriverState = "crash"      // asking it killed the process
	DriverError     DriverState = "error"      // it answered with another error
)

// Machine is present where the GPUs were looked for on a real machine, so that finding none means something.
type Machine struct {
	// Hardware is set where an NVIDIA GPU is on the PCI bus, whether or not a driver serves it.
	Hardware  bool     `json:"nvidia_hardware"`
	Container bool     `json:"container"`
	Network   *Network `json:"network,omitempty"`
	Devices   *Devices `json:"devices,omitempty"`
	Limits    *Limits  `json:"limits,omitempty"`
}
