package env

// Unread is a part of the machine that could not be read: its time ran out, or the process to ask it could not start.
// The facts of that part are left out, and their absence shows nothing.
type Unread struct {
	Part Part `json:"part"`
	// Cause is for people, and names the path that did not answer.
	Cause string `json:"cause"`
}

// Part is a part of the check of a machine.
type Part string

// The parts of the check of a machine.
const (
	PartAll      Part = "all"
	PartDriver   Part = "driver"   // the driver and the GPUs
	PartToolkit  Part = "toolkit"  // the system's CUDA, cuDNN and compiler
	PartPackages Part = "packages" // Python and all that is installed in it
	PartBinaries Part = "binaries" // the packages' compiled files
	PartImports  Part = "imports"
	PartNode     Part = "node" // the rest: the container, limits, devices
)
