package cmdline

import (
	"maps"
	"strconv"
	"strings"
)

// Limits holds the soft limits that a command is given on its way, under ulimit's letters.
// A value is a number of KiB, "unlimited", or anything else where it is not known.
type Limits map[byte]string

// The limits that are followed.
const (
	AddressSpace = 'v'
	LockedMemory = 'l'
)

// With returns l with the later limits laid over it.
func (l Limits) With(later Limits) Limits {
	all := Limits{}
	maps.Copy(all, l)
	maps.Copy(all, later)
	return all
}

func (s *shell) ulimit(args []string) {
	set, soft := Limits{}, true
	for i, arg := range args {
		if !isOption(arg) {
			continue
		}
		soft = strings.Contains(arg, "S") || soft && !strings.Contains(arg, "H")
		if letter := arg[len(arg)-1]; i+1 < len(args) && !isOption(args[i+1]) {
			if set[letter] = args[i+1]; s.doubt {
				set[letter] = Unknown
			}
		}
	}
	if soft {
		s.limits = s.limits.With(set)
	}
}

// ReadPrlimit returns the limits that prlimit's options set.
func ReadPrlimit(options []string) Limits {
	set := Limits{}
	for _, option := range options {
		for prefix, letter := range map[string]byte{"--as=": AddressSpace, "-v": AddressSpace, "--memlock=": LockedMemory, "-l": LockedMemory} {
			value, ok := strings.CutPrefix(option, prefix)
			if soft, _, _ := strings.Cut(strings.TrimPrefix(value, "="), ":"); ok && soft != "" {
				set[letter] = soft
				if bytes, err := strconv.ParseUint(soft, 10, 63); err == nil {
					set[letter] = strconv.FormatUint(bytes>>10, 10)
				}
			}
		}
	}
	return set
}
