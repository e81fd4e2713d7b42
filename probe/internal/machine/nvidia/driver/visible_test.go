//go:build linux

package driver

import (
	"strings"
	"testing"

	"envcheck/probe/env"
)

func TestVisibilityAsMeasured(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(recorded(t, "visible-devices.tsv")), "\n")[1:]
	if len(rows) != 29 {
		t.Fatalf("%d rows, want 29", len(rows))
	}
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		gpus := []env.GPU{{UUID: "GPU-11111111-2222-3333-4444-555555555555"}}
		MarkVisible(gpus, map[string]string{"CUDA_VISIBLE_DEVICES": strings.Trim(cells[0], "<>")})
		if want := cells[2] == "1"; gpus[0].Visible != want {
			t.Errorf("%s: visible is %t", cells[0], gpus[0].Visible)
		}
	}
}

func TestVisibilityOfSeveral(t *testing.T) {
	mixed := func() []env.GPU {
		return []env.GPU{
			{Index: 0, Name: "old", Capability: "7.5", UUID: "GPU-aa1"},
			{Index: 1, Name: "new", Capability: "12.0", UUID: "GPU-aa2"},
			{Index: 2, Name: "mid", Capability: "8.6", UUID: "GPU-bb3"},
		}
	}
	sliced := func() []env.GPU {
		return []env.GPU{{Name: "A", UUID: "GPU-aa", MIG: true, Slices: []env.Slice{
			{Name: "x", UUID: "MIG-11", Memory: env.Memory{FreeMiB: new(1)}},
			{Name: "y", UUID: "MIG-22", Memory: env.Memory{FreeMiB: new(2)}},
		}}}
	}
	unsliced := func() []env.GPU { return []env.GPU{{Name: "A", UUID: "GPU-aa", MIG: true}} }
	unnamed := func() []env.GPU { return []env.GPU{{Name: "A"}} }
	const unset = "unset"

	for _, c := range []struct {
		gpus              func() []env.GPU
		list, order, want string
	}{
		{mixed, unset, "", "old new mid"},
		{mixed, "0", "", "new"},
		{mixed, "0", "PCI_BUS_ID", "old"},
		{mixed, "0,2,-1,1", "PCI_BUS_ID", "old mid"},
		{mixed, "1, 2", "PCI_BUS_ID", "new mid"},
		{mixed, "0,1,0", "", ""},
		{mixed, "99999999999999999999", "", ""},
		{mixed, "GPU-aa", "", ""},
		{mixed, "GPU-bb,GPU-aa1", "", "old mid"},
		{mixed, "GPU-bb,GPU-cc,GPU-aa1", "", "mid"},
		{sliced, unset, "", "A x"},
		{sliced, "0", "", "A x"},
		{sliced, "GPU-aa", "", "A x"},
		{sliced, "MIG-22", "", "A y"},
		{sliced, "MIG-33", "", ""},
		{sliced, "MIG-GPU-aa/2/0", "", "A y"},
		{unsliced, unset, "", ""},
		{unnamed, "GPU-aa", "", "A"},
	} {
		gpus, vars := c.gpus(), map[string]string{"CUDA_DEVICE_ORDER": c.order}
		if c.list != unset {
			vars["CUDA_VISIBLE_DEVICES"] = c.list
		}
		if MarkVisible(gpus, vars); visible(gpus) != c.want {
			t.Errorf("%q in order %q: got %q, want %q", c.list, c.order, visible(gpus), c.want)
		}
	}
}
