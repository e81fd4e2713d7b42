package host

// FolderLimits is what this user cannot do in a folder.
type FolderLimits struct{ ReadOnly, Denied, Full, NoExec bool }

// LimitsOf asks the running system about a folder, and writes nothing. An image has none: its mounts are made later.
func (h *Host) LimitsOf(folder string) FolderLimits {
	if !h.Runs {
		return FolderLimits{}
	}
	return folderLimits(h.Abs(folder))
}
