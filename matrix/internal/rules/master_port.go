package rules

import (
	"fmt"

	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

// checkPort is the part of nccl-network that finds the launch's port taken.
func (p *Pass) checkPort() {
	l := p.launch()
	port, groups := l.Port, p.does(env.ProcessGroup)
	if port == nil || port.Taken == nil || l.Adapts && p.localRanks() < 2 || port.ByRank && len(groups) == 0 {
		return
	}
	if p.Checked = true; !*port.Taken {
		return
	}
	chosen := fact(env.Origin{Source: "the command"}, "%s names port %d", port.Option, port.Number)
	if port.Default {
		chosen.Fact = fmt.Sprintf("without %s, the port is %d", port.Option, port.Number)
	}
	f := finding.Finding{
		Severity: finding.Error,
		Subject:  "port",
		Message:  fmt.Sprintf("another process listens on port %d, which the ranks are to meet on", port.Number),
		Evidence: []finding.Evidence{chosen, {Fact: "a socket listens there", Source: "/proc/net/tcp"}},
		Symptom:  "The server socket has failed to listen on any local network address",
		Fix:      fmt.Sprintf("Choose another port with %s, or end the process that this shows:\n$ ss -ltnp 'sport = :%d'", port.Option, port.Number),
	}
	// With no launcher, the ranks may be told to meet in a file or a store of their own.
	if port.ByRank && (l.Launcher == "" || !groups[0].Sure && groups[0].Value != "default") {
		f.Severity = finding.Warning
	}
	p.report(f)
}
