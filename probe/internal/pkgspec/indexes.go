package pkgspec

import (
	"slices"

	"envcheck/probe/internal/secrets"
)

// Indexes collects where pip looks besides PyPI: in order, and without credentials.
type Indexes struct {
	URLs []string
	// Repeats keeps an index that is named again.
	Repeats bool
}

// Add reports whether the index was taken, which none beyond the limit is.
func (x *Indexes) Add(address string, limit int) bool {
	address = secrets.PublicURL(address)
	taken := len(x.URLs) < limit && (x.Repeats || !slices.Contains(x.URLs, address))
	if taken {
		x.URLs = append(x.URLs, address)
	}
	return taken
}
