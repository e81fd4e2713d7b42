//go:build !linux

package host

// FreeKiB returns the room left in a folder's file system, which is known only on Linux.
func (h *Host) FreeKiB(string) (free int64, known bool) { return 0, false }
