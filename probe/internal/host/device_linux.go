package host

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// DeviceNumbers returns those of a character device, or false for any other file.
func DeviceNumbers(info fs.FileInfo) (major, minor uint32, ok bool) {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || info.Mode()&fs.ModeCharDevice == 0 {
		return 0, 0, false
	}
	number := uint64(stat.Rdev) //nolint:unconvert // it is narrower on some processors
	return unix.Major(number), unix.Minor(number), true
}

// TryDevice opens a device as its library would, and closes it at once. Only that shows what a cgroup allows.
func (h *Host) TryDevice(path string) error {
	if !h.Runs {
		return nil
	}
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
	if err != nil {
		return err
	}
	return unix.Close(fd)
}
