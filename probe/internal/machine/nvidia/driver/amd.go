package driver

import (
	"path"
	"strconv"
	"strings"

	"envcheck/probe/env"
)

const (
	amdVendor        = "0x1002"
	amdCompute       = "/dev/kfd"
	acceleratorClass = "0x12" // an Instinct may have no display at all
	// maxCarveOut is the most memory that firmware usually sets aside for a processor's own graphics.
	maxCarveOut = 4 << 30
)

// amdGPUs returns the AMD GPUs that ROCm could use. A laptop's integrated graphics show no wish to compute on them.
func (s *system) amdGPUs() []env.GPU {
	if !anyExists(s.h, amdCompute) {
		return nil
	}
	suffix := ""
	if l, found := s.findLibrary(cudaSoname); found && strings.Contains(strings.ToLower(l.Path+l.file), "zluda") {
		suffix = " [ZLUDA]" // as it names the GPU itself
	}
	folders := pciFolders(s.h, amdVendor, displayClass, acceleratorClass)
	if !s.h.IsDir(pciDevices) { // a sandbox shows no bus
		return []env.GPU{{Name: "AMD GPU" + suffix, Visible: true, Origin: probed(amdCompute)}}
	}
	var gpus []env.GPU
	for _, folder := range folders {
		bytes, err := strconv.ParseUint(readText(s.h, folder+"/mem_info_vram_total"), 10, 64)
		if err == nil && bytes <= maxCarveOut {
			continue
		}
		name := strings.TrimPrefix(readText(s.h, path.Join(folder, "product_name")), "AMD ")
		if name == "" {
			name = strings.TrimSpace("GPU " + readText(s.h, folder+"/device"))
		}
		gpus = append(gpus, env.GPU{Index: len(gpus), Name: "AMD " + name + suffix, Visible: true, Origin: probed(pciDevices)})
	}
	return gpus
}
