package subprocess

import "syscall"

func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// tether has the kernel kill a process group when this process ends, even by SIGKILL. The parent-death signal reaches
// only the leader, and so would miss what a wrapper script has started.
//
// Closing one end of a pipe signals the owner of the other. Both are armed, since either may be closed first.
func tether(group int) (release func()) {
	var ends [2]int
	if syscall.Pipe2(ends[:], syscall.O_CLOEXEC) != nil {
		return func() {}
	}
	for _, end := range ends {
		for _, call := range [][2]int{{syscall.F_SETOWN, -group}, {syscall.F_SETSIG, int(syscall.SIGKILL)}, {syscall.F_SETFL, syscall.O_ASYNC}} {
			_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, uintptr(end), uintptr(call[0]), uintptr(call[1])) // if refused, the leader still dies
		}
	}
	return func() { _, _ = syscall.Close(ends[0]), syscall.Close(ends[1]) }
}
