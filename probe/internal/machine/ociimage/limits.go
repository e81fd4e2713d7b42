package ociimage

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"time"
)

// docs/limits.md states these.
const (
	maxLayers     = 500
	maxManifests  = 256
	maxEntries    = 2_000_000
	maxSteps      = 20_000_000
	maxPath       = 4096
	maxNames      = 256 << 20
	maxDocument   = 16 << 20
	maxDocuments  = 32 << 20
	maxZstdWindow = 128 << 20
	maxExpanded   = 512 << 30
	maxSpooled    = 64 << 30
	maxSilence    = time.Minute
)

var (
	errTooManyLayers    = fmt.Errorf("more than %d layers, which is the limit", maxLayers)
	errTooManyManifests = fmt.Errorf("more than %d manifests, which is the limit", maxManifests)
	errLongPath         = fmt.Errorf("a path is longer than %d bytes, which is the limit", maxPath)
	errLargeDocument    = fmt.Errorf("larger than %d MiB, which is the limit", maxDocument>>20)
	errTooManyEntries   = fmt.Errorf("more than %d files or %d MiB of file names, which is the limit", maxEntries, maxNames>>20)
	errTooLarge         = fmt.Errorf("it expands to more than %d GiB, which is the limit", maxExpanded>>30)
)

// admit refuses a member that takes the image past a limit, before its bytes are read.
func (r *reader) admit(h *tar.Header) error {
	switch {
	case max(len(h.Name), len(h.Linkname)) > maxPath:
		return errLongPath
	case r.entries.Add(1) > maxEntries, r.names.Add(int64(len(h.Name)+len(h.Linkname))) > maxNames:
		return errTooManyEntries
	case h.Size > maxExpanded-r.expanded.Load():
		return errTooLarge
	}
	return nil
}

func (r *reader) expand(n int) error {
	if r.expanded.Add(int64(n)) > maxExpanded {
		return errTooLarge
	}
	return context.Cause(r.ctx)
}

func (r *reader) keep(in *spool, from io.Reader, kept, size int64) (*content, error) {
	if r.spooled.Add(kept) > maxSpooled {
		return nil, fmt.Errorf("its libraries and text need more than %d GiB of temporary files, which is the limit", maxSpooled>>30)
	}
	return in.keep(from, kept, size)
}
