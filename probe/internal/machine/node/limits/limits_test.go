package limits

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"envcheck/probe/env"
	"envcheck/probe/internal/cmdline"
	"envcheck/probe/internal/host/hosttest"
)

func TestProbe(t *testing.T) {
	table := hosttest.Files{"/proc/self/limits": "Limit Soft Hard Units\nMax locked memory 65536 65536 bytes\nMax address space 2048 unlimited bytes\n"}
	fabric := hosttest.Files{"/sys/class/infiniband/mlx5_0/": "", "/dev/shm/": ""}
	privileged := hosttest.Files{"/proc/self/status": "Name:\tx\nCapEff:\t0000000000004000\n"}
	small, locked := new(int64(2)), new(int64(64))
	for name, c := range map[string]struct{ got, want *env.Limits }{
		"no /proc":   {Probe(hosttest.New(t, ""), nil, true), nil},
		"no job":     {Probe(hosttest.New(t, "", table, fabric), nil, false), &env.Limits{AddressSpaceKiB: small}},
		"InfiniBand": {Probe(hosttest.New(t, "", table, fabric), nil, true), &env.Limits{AddressSpaceKiB: small, LockedMemoryKiB: locked}},
		"privileged": {Probe(hosttest.New(t, "", table, fabric, privileged), nil, true), &env.Limits{AddressSpaceKiB: small}},
		"raised, with no /dev/shm": {
			Probe(hosttest.New(t, "", table), cmdline.Limits{cmdline.AddressSpace: "unlimited"}, true),
			&env.Limits{SharedMemory: &env.SharedMemory{Unusable: "is not there"}},
		},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestPortTaken(t *testing.T) {
	h := hosttest.New(t, "", hosttest.Files{
		"/proc/net/tcp":  "sl local_address rem_address st\n0: 0100007F:0001 00000000:0000 0A\n1: 0100007F:0002 0100007F:0005 06\n",
		"/proc/net/tcp6": "0: 00000000000000000000000000000000:0003 0:0000 0A\n1: 00000000000000000000000001000000:0004 0:0000 0A\n",
	})
	for port, want := range map[int]bool{1: true, 2: false, 3: true, 4: false, 5: false} {
		if got := PortTaken(h, port); got == nil || *got != want {
			t.Errorf("port %d: want %v", port, want)
		}
	}
	if PortTaken(hosttest.New(t, ""), 1) != nil {
		t.Error("an answer with no table")
	}
}
