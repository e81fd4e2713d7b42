//go:build !linux

package host

func folderLimits(string) FolderLimits { return FolderLimits{} }
