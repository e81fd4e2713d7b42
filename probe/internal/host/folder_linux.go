package host

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

func folderLimits(folder string) FolderLimits {
	err := unix.Faccessat(unix.AT_FDCWD, folder, unix.W_OK|unix.X_OK, unix.AT_EACCESS)
	limits := FolderLimits{ReadOnly: errors.Is(err, unix.EROFS), Denied: errors.Is(err, unix.EACCES)}
	var system unix.Statfs_t
	if unix.Statfs(folder, &system) == nil {
		limits.ReadOnly = limits.ReadOnly || system.Flags&unix.ST_RDONLY != 0 || system.Type == unix.PROC_SUPER_MAGIC || system.Type == unix.SYSFS_MAGIC
		limits.NoExec = system.Flags&unix.ST_NOEXEC != 0
		limits.Full = system.Blocks > 0 && system.Bfree == 0
	}
	var file unix.Stat_t
	if !limits.NoExec && unix.Stat(folder, &file) == nil { // a sandbox's kernel may leave the flags out of statfs
		mounts, _ := os.ReadFile("/proc/self/mountinfo")
		limits.NoExec = alwaysNoExec(string(mounts), fmt.Sprintf("%d:%d", unix.Major(file.Dev), unix.Minor(file.Dev)))
	}
	return limits
}

// alwaysNoExec reports whether a device is mounted, and only ever with noexec.
func alwaysNoExec(mountinfo, device string) bool {
	const deviceField, optionsField = 2, 5
	mounted := false
	for line := range strings.Lines(mountinfo) {
		if fields := strings.Fields(line); len(fields) > optionsField && fields[deviceField] == device {
			if mounted = true; !slices.Contains(strings.Split(fields[optionsField], ","), "noexec") {
				return false
			}
		}
	}
	return mounted
}
