package network

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/host/hosttest"
)

func TestTheUsersFileBeatsTheSystems(t *testing.T) {
	h := hosttest.New(t, "HOME=/u", hosttest.Files{
		"/u/.nccl.conf":                "#NCCL_NET=IB\nNCCL_SOCKET_IFNAME==ib0 \nNCCL_DEBUG=INFO\n",
		"/etc/nccl.conf":               "NCCL_SOCKET_IFNAME=eth\nNCCL_IB_HCA=mlx5",
		"/sys/class/infiniband/mlx5_0": "",
	})
	h.Interfaces = func() ([]host.Interface, error) { return []host.Interface{{Name: "ib0", Running: true}}, nil }
	want := &env.Network{
		Interfaces: []env.Interface{{Name: "ib0", Running: true}}, InfiniBand: []string{"mlx5_0"},
		Settings: []env.Setting{
			{Name: "NCCL_SOCKET_IFNAME", Value: "=ib0 ", Source: "/u/.nccl.conf:2"},
			{Name: "NCCL_IB_HCA", Value: "mlx5", Source: "/etc/nccl.conf:2"},
		},
	}
	if diff := cmp.Diff(want, Probe(h, nil, true)); diff != "" {
		t.Error(diff)
	}
	if got := Probe(h, nil, false); got != nil {
		t.Errorf("with no job and no variable: %+v", got)
	}
}
