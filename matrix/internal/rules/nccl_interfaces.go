package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

// judgeNetworks judges the interfaces, devices and network that NCCL and gloo are told to use.
func (p *Pass) judgeNetworks() {
	if p.Env.Machine == nil || p.Env.Machine.Network == nil {
		return
	}
	p.Checked = true
	n := p.Env.Machine.Network
	if len(n.Interfaces) == 0 {
		p.skip("the network interfaces could not be listed")
	}
	if severity := p.stakeInBackend("nccl"); severity != "" {
		p.judgeNCCLInterface(n, severity)
		p.judgeNCCLNet(n, severity)
	}
	if severity := p.stakeInBackend("gloo"); severity != "" {
		p.judgeGlooInterfaces(n, severity)
	}
}

// stakeInBackend returns the severity of a fault that stops a backend from starting, or "" where the job has none of it.
func (p *Pass) stakeInBackend(backend string) finding.Severity {
	groups, onGPU, torch := p.does(env.ProcessGroup), p.does(env.UsesGPU), p.Package(torchName)
	launch := p.launch()
	several := p.localRanks() > 1 || launch.Nodes > 1
	if _, must := p.ranksUseNCCL(launch); must && several && backend == "nccl" {
		return finding.Error
	}
	var severity finding.Severity
	for _, group := range groups {
		switch byDefault := group.Value == "default"; {
		case group.Sure && (group.Value == backend || byDefault && backend == "nccl" && len(onGPU) > 0 && onGPU[0].Sure):
			return finding.Error
		case byDefault && backend == "gloo" && torch != nil && isAtLeast(torch, grammars().Network.DefaultWithoutGloo):
		case group.Value == backend, byDefault && (group.Sure || several || launch.Launcher != ""), group.Value == "":
			severity = finding.Warning
		}
	}
	if job := p.FollowedJob(); len(groups) == 0 && len(p.Frameworks()) > 0 && (job == nil || launch.Launcher == vllmLauncher || backend == "nccl" && several && len(job.Gaps) > 0) {
		return finding.Warning
	}
	return severity
}

// ncclSetting returns a variable as NCCL reads it: from the environment, else from its files.
func (p *Pass) ncclSetting(n *env.Network, name string) (env.Setting, bool) {
	if value, set := p.Env.Variables[name]; set {
		return env.Setting{Name: name, Value: value}, true
	}
	i := slices.IndexFunc(n.Settings, func(s env.Setting) bool { return s.Name == name })
	if i < 0 || p.isUnsettled(name) || p.isUnsettled("NCCL_CONF_FILE") {
		return env.Setting{}, false
	}
	return n.Settings[i], true
}

// reportSetting completes a finding about a setting with where it is made.
func (p *Pass) reportSetting(s env.Setting, f finding.Finding) {
	first := p.aboutVariable(s.Name).Evidence[0]
	switch {
	case s.Source != "":
		first = finding.Evidence{Fact: fmt.Sprintf("%s is %q", s.Name, s.Value), Source: s.Source}
		f.Fix += ", in NCCL's file or in the environment, which beats it."
	case p.jobSets(s.Name):
		f.Fix += ", where the job's Python sets it."
	default:
		f.Fix += ", or:\n$ unset " + s.Name
	}
	f.Subject, f.Evidence = s.Name, append([]finding.Evidence{first}, f.Evidence...)
	p.report(f)
}

// ncclSelects reads a list as NCCL does: ^ excludes, and then = asks for whole names in place of prefixes.
func ncclSelects(list, name string) bool {
	list, excludes := strings.CutPrefix(list, "^")
	list, exact := strings.CutPrefix(list, "=")
	listed, matched := false, false
	for entry := range strings.SplitSeq(list, ",") {
		if entry, _, _ = strings.Cut(entry, ":"); entry != "" { // a port or an alias follows
			listed, matched = true, matched || name == entry || !exact && strings.HasPrefix(name, entry)
		}
	}
	return (matched || !listed) != excludes
}

func addressed(n *env.Network) (names []string) {
	for _, i := range n.Interfaces {
		if i.HasAddress {
			names = append(names, i.Name)
		}
	}
	return names
}

func nodeHas(what string, names []string) []finding.Evidence {
	const most = 8
	list := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return []finding.Evidence{{Fact: what + ": " + cmp.Or(list, "none"), Source: "this machine"}}
}

func (p *Pass) judgeNCCLInterface(n *env.Network, severity finding.Severity) {
	s, _ := p.ncclSetting(n, "NCCL_SOCKET_IFNAME")
	selected := func(i env.Interface) bool { return i.HasAddress && ncclSelects(s.Value, i.Name) }
	if len(s.Value) < 2 || len(n.Interfaces) == 0 || slices.ContainsFunc(n.Interfaces, func(i env.Interface) bool { return selected(i) && i.Running }) {
		return
	}
	f := finding.Finding{
		Severity: severity, Message: s.Name + " leaves NCCL no interface that has an address",
		Evidence: nodeHas("interfaces with an address", addressed(n)),
		Symptom:  "Bootstrap : no socket interface found", Fix: "Name one of those",
	}
	if slices.ContainsFunc(n.Interfaces, selected) { // older releases take one that is down, and it serves within a node
		f.Severity, f.Message, f.Fix = finding.Warning, s.Name+" leaves NCCL only interfaces that are down", "Name one that is up"
	}
	p.reportSetting(s, f)
}

func (p *Pass) judgeGlooInterfaces(n *env.Network, severity finding.Severity) {
	s := env.Setting{Name: "GLOO_SOCKET_IFNAME"}
	if s.Value = p.Env.Variables[s.Name]; len(s.Value) < 2 || len(n.Interfaces) == 0 {
		return
	}
	for entry := range strings.SplitSeq(strings.TrimSuffix(s.Value, ","), ",") {
		if name, _, _ := strings.Cut(entry, ":"); name != "" && !slices.Contains(addressed(n), name) {
			p.reportSetting(s, finding.Finding{
				Severity: severity, Message: fmt.Sprintf("%s names %q, which is no interface with an address", s.Name, entry),
				Evidence: nodeHas("interfaces with an address", addressed(n)),
				Symptom:  "Unable to find address for", Fix: "Gloo needs every entry, by its whole name. List only those",
			})
			return
		}
	}
}

func (p *Pass) judgeNCCLNet(n *env.Network, severity finding.Severity) {
	net, forced := p.ncclSetting(n, "NCCL_NET")
	devices, _ := p.ncclSetting(n, "NCCL_IB_HCA")
	off, _ := p.ncclSetting(n, "NCCL_IB_DISABLE")
	plugin, _ := p.ncclSetting(n, "NCCL_NET_PLUGIN")
	disabled, _ := leadingNumber(off.Value, true)
	hasPlugin := plugin.Value != "none" && (n.Plugin != "" || plugin.Value != "" || p.isUnsettled("NCCL_NET_PLUGIN"))
	hasDevice := slices.ContainsFunc(n.InfiniBand, func(name string) bool { return ncclSelects(devices.Value, name) })
	f := finding.Finding{
		Severity: severity, Evidence: nodeHas("InfiniBand devices", n.InfiniBand),
		Symptom: "Failed to initialize any NET plugin, or network ... not found", Fix: "Set it to Socket",
	}
	switch wantsIB := strings.EqualFold(net.Value, "IB"); {
	case strings.EqualFold(net.Value, "Socket"), forced && !wantsIB && hasPlugin:
		return
	case forced && !wantsIB:
		f.Message, f.Evidence = fmt.Sprintf("NCCL has no network %q, and no plugin that could bring it", net.Value), nil
		f.Fix = "Put the plugin's folder on LD_LIBRARY_PATH, or set it to IB or Socket"
	case wantsIB && len(n.InfiniBand) == 0:
		f.Message = "NCCL_NET demands InfiniBand, and this node has none"
	case wantsIB && disabled != 0 && !hasPlugin:
		f.Message = "NCCL_NET demands InfiniBand, which NCCL_IB_DISABLE turns off"
	case hasDevice || len(n.InfiniBand) == 0 || disabled != 0:
		return
	case wantsIB:
		net, f.Message, f.Fix = devices, "NCCL_NET demands InfiniBand, and NCCL_IB_HCA leaves no device", "Name one of those"
	default:
		net, f.Message, f.Fix = devices, "NCCL_IB_HCA leaves no device, so NCCL falls back to slower sockets", "Name one of those"
		f.Severity, f.Symptom = finding.Warning, "NET/IB : No device found"
	}
	p.reportSetting(net, f)
}
