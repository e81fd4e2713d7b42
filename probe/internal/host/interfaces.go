package host

import "net"

// Interface is a network interface of the running system.
type Interface struct {
	Name                string
	HasAddress, Running bool
}

// localInterfaces asks the kernel, since no file shows IPv4 addresses. Nothing is sent over any network.
func localInterfaces() ([]Interface, error) {
	all, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	list := make([]Interface, len(all))
	for i, each := range all {
		addresses, err := each.Addrs()
		if err != nil {
			return nil, err
		}
		list[i] = Interface{each.Name, len(addresses) > 0, each.Flags&net.FlagRunning != 0}
	}
	return list, nil
}
