// Package network finds the interfaces and devices that NCCL and gloo may be told to use, and NCCL's own settings.
package network

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/ldpath"
	"envcheck/probe/internal/pkgname"
)

const maxSettings = 64 << 10

// naming holds the variables that name a part of the network.
var naming = []string{"NCCL_SOCKET_IFNAME", "GLOO_SOCKET_IFNAME", "NCCL_NET", "NCCL_IB_HCA"}

// Probe returns nil where there is nothing to judge. It reads NCCL's files only for a job.
func Probe(h *host.Host, variables map[string]string, forJob bool) *env.Network {
	var n env.Network
	if forJob {
		n.Settings = settings(h, variables)
	}
	all := map[string]string{}
	for _, s := range n.Settings {
		all[s.Name] = s.Value
	}
	maps.Copy(all, variables)
	if len(n.Settings) == 0 && !slices.ContainsFunc(naming, func(name string) bool { _, set := all[name]; return set }) {
		return nil
	}
	if h.Interfaces != nil {
		interfaces, _ := h.Interfaces() // with none, the rule says that it has not checked
		for _, i := range interfaces {
			n.Interfaces = append(n.Interfaces, env.Interface{Name: i.Name, HasAddress: i.HasAddress, Running: i.Running})
		}
	}
	devices, _ := h.FS.ReadDir("/sys/class/infiniband")
	for _, device := range devices {
		n.InfiniBand = append(n.InfiniBand, device.Name())
	}
	if _, set := all["NCCL_NET"]; set {
		if match, found := ldpath.New(h).Find("libnccl-net.so"); found {
			n.Plugin = match.Path
		}
	}
	return &n
}

// settings reads the files as NCCL's param.cc does: nothing is trimmed or unquoted, and the first value stands.
func settings(h *host.Host, variables map[string]string) (found []env.Setting) {
	own := cmp.Or(variables["NCCL_CONF_FILE"], filepath.Join(cmp.Or(h.Vars["HOME"], "/"), ".nccl.conf"))
	for _, file := range []string{own, "/etc/nccl.conf"} {
		text, _ := h.ReadHead(file, maxSettings) // there need be none
		for i, line := range strings.Split(string(text), "\n") {
			name, value, isSetting := strings.Cut(line, "=")
			if isSetting && strings.HasPrefix(name, "NCCL_") && slices.Contains(pkgname.Variables(), name) &&
				!slices.ContainsFunc(found, func(s env.Setting) bool { return s.Name == name }) {
				found = append(found, env.Setting{Name: name, Value: value, Source: fmt.Sprintf("%s:%d", file, i+1)})
			}
		}
	}
	return found
}
