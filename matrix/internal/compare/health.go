package compare

import (
	"cmp"
	"strconv"

	"envcheck/matrix/internal/resolve"
	"envcheck/probe/env"
)

// addHealth takes in hidden GPUs too, and leaves out which GPU it is, so that nodes with one fault form one group.
func (s Sheet) addHealth(e env.Environment) {
	var faults []string
	asked := false
	for _, gpu := range e.GPUs {
		if gpu.Health == nil {
			continue
		}
		health := *gpu.Health
		asked, health.Taken = true, false // a job that runs is no difference
		if text := resolve.DescribeHealth(health); text != resolve.DescribeHealth(env.Health{}) {
			faults = append(faults, text)
		}
	}
	if e.Machine != nil && e.Machine.Devices != nil {
		if lost := len(e.Machine.Devices.Lost); lost > 0 {
			faults = append(faults, strconv.Itoa(lost)+" lost")
		}
		for _, node := range e.Machine.Devices.Nodes {
			faults = append(faults, node.Path+" "+string(node.State))
		}
	}
	if asked || len(faults) > 0 {
		s.set("gpus.health", cmp.Or(distinct(faults), resolve.DescribeHealth(env.Health{})), unlisted)
	}
}
