package env

// Devices is what keeps a machine's GPUs out of reach. A machine with no such thing has none.
type Devices struct {
	Nodes []NodeFault `json:"nodes,omitempty"`
	Lost  []LostGPU   `json:"lost,omitempty"`
	// Unserved holds the GPUs on the bus that the proprietary kernel module has, and the driver does not list.
	Unserved []PCIDevice `json:"unserved,omitempty"`
}

// NodeFault is a file in /dev that CUDA needs and cannot use.
type NodeFault struct {
	Path  string    `json:"path"`
	State NodeState `json:"state"`
	// Detail says what stands in its place, or why it does not open.
	Detail string `json:"detail,omitempty"`
	// Doubtful is set where CUDA may yet make the node for itself.
	Doubtful bool `json:"doubtful,omitempty"`
}

// NodeState is what is wrong with a device node.
type NodeState string

// The ways in which a device node fails.
const (
	NodeAbsent NodeState = "absent" // it is not there, or no driver is behind it
	NodeMasked NodeState = "masked" // it is another device, or none
	NodeDenied NodeState = "denied" // its mode or a cgroup keeps this process out
)

// LostGPU is one that the driver counts and cannot reach.
type LostGPU struct {
	Index int `json:"index"`
	// Error is the driver's message.
	Error string `json:"error"`
}

// PCIDevice is a device on the bus. ID is its maker's number for the model, as in "2b85".
type PCIDevice struct {
	Address string `json:"address"`
	ID      string `json:"id"`
}

// Health is what the driver says of a GPU's state. The zero value is a GPU that was asked, and is well.
type Health struct {
	// ComputeMode is "prohibited" or "exclusive", and empty for the default.
	ComputeMode string `json:"compute_mode,omitempty"`
	// Taken is set where a process holds a GPU in exclusive mode, and no MPS daemon is there to share it.
	Taken bool `json:"taken,omitempty"`
	// Recovery is what the driver asks for: "reset", "reboot" or "drain".
	Recovery string `json:"recovery,omitempty"`
	// Uncorrected counts the ECC errors since the driver was loaded.
	Uncorrected int `json:"uncorrected_ecc,omitempty"`
	// Remap is "pending" or "failed", for faulty rows or pages of memory.
	Remap string `json:"remap,omitempty"`
	// Slowdown is why the hardware holds the clocks down: "heat" or "power-brake".
	Slowdown string `json:"slowdown,omitempty"`
	// Fabric is "not-started", "in-progress", "failed" or "up", and empty where the GPU reports no NVSwitch.
	Fabric string `json:"fabric,omitempty"`
}
