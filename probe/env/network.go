package env

// Network is what NCCL and gloo have to choose from. It is present only where a setting names some of it.
type Network struct {
	// Interfaces is empty where they could not be listed.
	Interfaces []Interface `json:"interfaces,omitempty"`
	// InfiniBand names the RDMA devices, as in "mlx5_0".
	InfiniBand []string `json:"infiniband,omitempty"`
	// Plugin is a network plugin that NCCL would load.
	Plugin string `json:"nccl_plugin,omitempty"`
	// Settings holds what NCCL's files give to the variables that a rule reads. The environment beats them.
	Settings []Setting `json:"nccl_settings,omitempty"`
}

// Interface is a network interface. Its addresses are not recorded.
type Interface struct {
	Name       string `json:"name"`
	HasAddress bool   `json:"has_address,omitempty"`
	Running    bool   `json:"running,omitempty"`
}

// Setting is a variable's value in a file.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Source is a file and a line.
	Source string `json:"source,omitempty"`
}
