package tables

// MayBeUnverified gives, by type of row, the keys that may be unverified: the rules cause no error with those. Any other key
// is either certain or left out. A type that is not here causes no error where it is unverified, whatever the key.
var MayBeUnverified = map[string]Words{
	"Architecture": "min_cuda first_nvcc last_cuda first_driver last_driver",
	"GPU":          "",
	"Cloud":        "",
	"CUDA":         "min_driver min_windows_driver ptx max_gcc",
	"Driver":       "cuda ptx",
	"CuDNN":        "versions capability",
	"Channel":      "",
	"Package":      "same_cuda",
	"Build":        "cuda cubins ptx cudnn runtime cudnn_from loads abi pypi",
	"Need":         "ranges",
}
