package env

// Launch is how a job's ranks are started on one node.
type Launch struct {
	// Launcher is "torchrun", "accelerate", "deepspeed", "vllm" or "srun". It is empty where only variables tell.
	Launcher string `json:"launcher,omitempty"`
	// Ranks counts those on this node, and Option is what asks for them. With EveryGPU there is one for each GPU.
	Ranks    int    `json:"ranks,omitempty"`
	Option   string `json:"option,omitempty"`
	EveryGPU bool   `json:"every_gpu,omitempty"`
	// Nodes is the least number of nodes, where that is known to be more than one.
	Nodes int `json:"nodes,omitempty"`
	// Devices holds the GPUs that the launcher picks from all of the node's, whatever CUDA_VISIBLE_DEVICES says.
	Devices []int `json:"devices,omitempty"`
	// ForGPUs is set where the launcher is told that each rank has a GPU, and Insists where it refuses to do with fewer.
	ForGPUs bool `json:"for_gpus,omitempty"`
	Insists bool `json:"insists,omitempty"`
	// Adapts is set where the launcher starts one plain process unless it sees several GPUs.
	Adapts bool  `json:"adapts,omitempty"`
	Port   *Port `json:"port,omitempty"`
}

// Port is the one on which this node is to listen for the other ranks.
type Port struct {
	Number int `json:"number"`
	// Option is the option or the variable that chooses it. Default is set where that is not given.
	Option  string `json:"option,omitempty"`
	Default bool   `json:"default,omitempty"`
	// ByRank is set where it is the first rank that listens, as it joins a process group, and not the launcher.
	ByRank bool `json:"by_rank,omitempty"`
	// Taken is nil where the machine's sockets were not looked at.
	Taken *bool `json:"taken,omitempty"`
}

// Batch is what a Slurm batch script asks for, and what it starts.
type Batch struct {
	// GPUs is the most that every node is sure to get, and Request the directive that says so.
	GPUs    int    `json:"gpus"`
	Request string `json:"request,omitempty"`
	// Launch is the command that starts the most ranks on a node, and Source its line.
	Launch Launch `json:"launch"`
	Source string `json:"source,omitempty"`
}

// Limits is what a job's processes may use. A limit that is nil is not set, or not known.
type Limits struct {
	AddressSpaceKiB *int64 `json:"address_space_kib,omitempty"`
	// LockedMemoryKiB is given only on a node with InfiniBand, for a process that is bound by it.
	LockedMemoryKiB *int64        `json:"locked_memory_kib,omitempty"`
	SharedMemory    *SharedMemory `json:"shared_memory,omitempty"`
}

// SharedMemory is the state of /dev/shm.
type SharedMemory struct {
	FreeKiB int64 `json:"free_kib"`
	// Unusable says why no file can be made there.
	Unusable string `json:"unusable,omitempty"`
}
