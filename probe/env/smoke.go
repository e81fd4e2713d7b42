package env

// Smoke is the outcome of really running one framework on one GPU, or of making one import.
// With neither Skipped nor Failure, every step passed.
type Smoke struct {
	Package string `json:"package,omitempty"`
	// Statement is the import, as Python. It is empty for a framework's test.
	Statement string `json:"statement,omitempty"`
	// Trial is set for a test that runs once: AllReduce, or the Value of the Activity whose compiling it tries.
	Trial string `json:"trial,omitempty"`
	// Device is nil for a Trial, and where the test ended before it reached a GPU.
	Device *SmokeDevice `json:"device,omitempty"`
	// Skipped is the reason why nothing was run.
	Skipped string        `json:"skipped,omitempty"`
	Failure *SmokeFailure `json:"failure,omitempty"`
	Origin
}

// AllReduce is the Trial that sums over all visible GPUs.
const AllReduce = "all-reduce"

// SmokeDevice is a GPU or a MIG slice as the framework sees it.
type SmokeDevice struct {
	// Ordinal is CUDA's number for it, which need not be a GPU's Index.
	Ordinal int    `json:"ordinal"`
	Name    string `json:"name,omitempty"`
	UUID    string `json:"uuid,omitempty"`
}

// SmokeFailure is the step at which a smoke test ended.
type SmokeFailure struct {
	// Step is "import", "matmul" and the like.
	Step string `json:"step"`
	// Error is the exception, or how the process ended.
	Error    string `json:"error"`
	TimedOut bool   `json:"timed_out,omitempty"`
}
