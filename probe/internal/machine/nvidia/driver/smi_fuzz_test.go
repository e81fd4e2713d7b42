package driver

import "testing"

func FuzzSMI(f *testing.F) {
	f.Add("index, name, uuid, mig.mode.current, memory.free [MiB]\n0, A100, GPU-a, Enabled, [N/A]\n",
		"GPU 0: A100 (UUID: GPU-a)\n  MIG 3g.20gb     Device  0: (UUID: MIG-b)\n", 18)
	f.Fuzz(func(t *testing.T, table, list string, code int) {
		smiFault(table, code)
		gpus := parseSMITable(table).GPUs
		addSlices(gpus, func() string { return list })
		for _, gpu := range gpus {
			if gpu.Index < 0 || gpu.TotalMiB < 0 || gpu.FreeMiB != nil && *gpu.FreeMiB < 0 {
				t.Errorf("impossible GPU: %+v", gpu)
			}
		}
	})
}
