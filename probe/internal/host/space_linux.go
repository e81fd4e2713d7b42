package host

import "golang.org/x/sys/unix"

// FreeKiB returns the room left in a folder's file system. It is not known for one with no bound, nor in an image.
func (h *Host) FreeKiB(folder string) (free int64, known bool) {
	var system unix.Statfs_t
	if !h.Runs || unix.Statfs(h.Abs(folder), &system) != nil || system.Blocks == 0 {
		return 0, false
	}
	const most = 1 << 50 // a sandbox's kernel gives the greatest number there is
	return int64(min(float64(system.Bavail)*float64(system.Bsize)/1024, most)), true
}
