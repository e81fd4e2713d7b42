package env

// Import is what the dynamic loader would do when Python imports one package.
type Import struct {
	Package string `json:"package"`
	// Host is the framework that was loaded before it, if it plugs into one.
	Host string `json:"host,omitempty"`
	// Runtime and CuDNN are the copies that the package would run with.
	Runtime *Loaded `json:"cuda_runtime,omitempty"`
	CuDNN   *Loaded `json:"cudnn,omitempty"`
	NCCL    *Loaded `json:"nccl,omitempty"`
	// System names the libraries that come from LD_PRELOAD, LD_LIBRARY_PATH or the system's folders.
	System []string    `json:"system_libraries,omitempty"`
	Faults []LoadFault `json:"faults,omitempty"`
	Origin
}

// Loaded is the copy of a library that wins. One known only from an error message has just a Version.
type Loaded struct {
	Version string `json:"version,omitempty"`
	Path    string `json:"path,omitempty"`
	Via     Via    `json:"via,omitempty"`
}

// Via is the step of the loader's search at which a library was found.
type Via string

// The steps, in the loader's order.
const (
	ViaPath        Via = "path" // it is opened by its full path
	ViaPreload     Via = "LD_PRELOAD"
	ViaRPath       Via = "RPATH"
	ViaLibraryPath Via = "LD_LIBRARY_PATH"
	ViaRunPath     Via = "RUNPATH"
	ViaCache       Via = "ld.so.cache"
	ViaDefault     Via = "default"
)

// LoadFault is one reason for which a library would not load.
type LoadFault struct {
	Kind LoadFaultKind `json:"kind"`
	// Library is the name that was asked for, where one library is to blame.
	Library string `json:"library,omitempty"`
	// NeededBy is the path of the file that asks for it.
	NeededBy string `json:"needed_by,omitempty"`
	Symbol   string `json:"symbol,omitempty"`
	// Version is the symbol version that is wanted; for MixedParts, the release of NeededBy.
	Version string  `json:"version,omitempty"`
	Winner  *Loaded `json:"winner,omitempty"`
	// Loser is a copy that would serve, but comes later in the search.
	Loser string `json:"loser,omitempty"`
	// Host is the framework that an extension does not fit.
	Host string `json:"host,omitempty"`
	// Detail says how a file is damaged.
	Detail string `json:"detail,omitempty"`
	// Feature names the only part of the package that fails. It is empty where the package is of no use.
	Feature string `json:"feature,omitempty"`
}

// LoadFaultKind is a way in which loading fails.
type LoadFaultKind string

// The ways in which loading fails.
const (
	MissingPart    LoadFaultKind = "missing-part" // a compiled file of the package itself
	MissingLibrary LoadFaultKind = "missing-library"
	MissingVersion LoadFaultKind = "missing-version"
	MissingSymbol  LoadFaultKind = "missing-symbol"
	DamagedLibrary LoadFaultKind = "damaged-library"
	OtherHost      LoadFaultKind = "other-host"  // an extension built for another release of its framework
	OtherABI       LoadFaultKind = "other-abi"   // an extension built for the other C++ ABI
	MixedParts     LoadFaultKind = "mixed-parts" // parts of one library from different releases
)
