package resolve

import (
	"slices"

	"envcheck/internal/version"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

// Unstarted returns the facts of an image that has yet to meet the driver and GPUs being checked, or nil.
func (s *Stack) Unstarted() *env.Container {
	c := s.Env.Container
	otherDriver := s.Env.Driver != nil && s.Env.Driver.Basis == env.Flag
	otherGPUs := len(s.Env.GPUs) > 0 && s.Env.GPUs[0].Basis == env.Flag
	if c == nil || c.Started && !otherDriver && !otherGPUs {
		return nil
	}
	return c
}

// ConsumerGPUs returns the visible GPUs that are known to lack forward compatibility.
func (s *Stack) ConsumerGPUs() []GPU {
	return slices.DeleteFunc(s.GPUs(), func(gpu GPU) bool { return gpu.Model().Segment != tables.SegmentConsumer })
}

// usableCompat returns the image's forward-compatibility libcuda, where it is made for the target's branch and no GPU
// rules it out.
func (s *Stack) usableCompat(d Driver) *env.DriverCopy {
	c := s.Unstarted()
	if c == nil || c.Compat == nil || d.Windows || !version.Below(d.Module, c.Compat.Version) {
		return nil
	}
	module, compat := s.branchOf(d.Module), s.branchOf(c.Compat.Version)
	if module == nil || compat == nil || !module.Compat.Has(compat.CUDA) || len(s.ConsumerGPUs()) > 0 {
		return nil
	}
	return c.Compat
}

// compatUnlisted reports whether the matrix knows both branches, and the older takes no cuda-compat of the newer.
func (s *Stack) compatUnlisted(module, library string) bool {
	host, compat := s.branchOf(module), s.branchOf(library)
	return host != nil && compat != nil && version.Below(host.Branch, compat.Branch) && !host.Compat.Has(compat.CUDA)
}

// HostBranch returns the branch of the kernel module, whatever libcuda is in use, or nil.
func (s *Stack) HostBranch() *tables.Driver { return s.branchOf(s.Driver.Module) }
