//go:build !linux

package host

import "io/fs"

// DeviceNumbers knows only Linux's devices.
func DeviceNumbers(fs.FileInfo) (major, minor uint32, ok bool) { return 0, 0, false }

// TryDevice knows only Linux's devices.
func (h *Host) TryDevice(string) error { return nil }
