package host

import "testing"

func TestFolderLimits(t *testing.T) {
	if got := Local().LimitsOf(t.TempDir()); got.ReadOnly || got.Denied {
		t.Errorf("a temporary folder: %+v", got)
	}
	if got := Local().LimitsOf("/proc"); !got.ReadOnly {
		t.Errorf("/proc: %+v", got)
	}
	const mounts = "1 0 0:1 / /a rw,noexec - tmpfs x rw\n2 0 0:2 / /b rw,noexec - tmpfs x rw\n3 0 0:2 / /c rw - tmpfs x rw\n"
	for device, want := range map[string]bool{"0:1": true, "0:2": false, "0:3": false} {
		if alwaysNoExec(mounts, device) != want {
			t.Errorf("%s: want %v", device, want)
		}
	}
}
