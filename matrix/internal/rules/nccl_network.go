package rules

var ncclNetwork = &Rule{
	ID:   "nccl-network",
	Doc:  "the interface, network or port that the launch names is not there, or is taken",
	Idle: "no job that names a network or a port was checked on its machine",
	Run: func(p *Pass) {
		p.checkPort()
		p.judgeNetworks()
	},
}
