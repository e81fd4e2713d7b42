// Package fatbin reads which GPUs the kernels in an ELF file are for. It reads headers only.
package fatbin

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/binfmt/elfile"
)

const (
	linkedSection      = ".nv_fatbin"
	relocatableSection = "__nv_relfatbin"

	containerMagic                     = 0xBA55ED50
	containerHeader, entryHeader       = 16, 48
	kindPTX, kindCubin                 = 1, 2
	flagArchSpecific, flagFamilyTarget = 0x100000, 0x200000
	flagsCompressed                    = 0x2000 | 0x8000

	// Real files stay far below these limits, which bound the time and memory spent on any other.
	maxHeaders, maxTargets, maxSets = 1 << 20, 128, 1024
	maxPadding                      = 1 << 16
)

// Present reports whether a file holds kernels.
func Present(elf *elfile.File) (bool, error) {
	for _, name := range []string{linkedSection, relocatableSection} {
		if _, size, found, err := elf.Section(name); err != nil || found && size > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// Read groups the containers of an ELF file by their targets, the largest group first and relocatable code last.
// It returns none for a file with no kernels. Within a section it only reads forwards.
func Read(r io.ReaderAt, size int64) ([]env.KernelSet, error) {
	elf, err := elfile.Open(r, size)
	if err != nil {
		return nil, err
	}
	var all []env.KernelSet
	for _, name := range []string{linkedSection, relocatableSection} {
		offset, length, found, err := elf.Section(name)
		if err != nil {
			return nil, err
		} else if !found {
			continue
		}
		sets, err := readSection(r, offset, offset+length)
		if err != nil {
			return nil, fmt.Errorf("damaged section %s: %w", name, err)
		}
		for _, set := range sets {
			set.Relocatable = name == relocatableSection
			all = append(all, set)
		}
	}
	return all, nil
}

// section walks the headers between two offsets.
type section struct {
	r       io.ReaderAt
	end     int64
	headers int
	// One read holds a container's header and that of its first entry.
	buffer [containerHeader + entryHeader]byte
	window []byte
	start  int64
	// targets is the room for one container's.
	targets [maxTargets + 1]target
}

func readSection(r io.ReaderAt, at, end int64) ([]env.KernelSet, error) {
	s := &section{r: r, end: end}
	sets := map[string]env.KernelSet{}
	first := at
	var (
		previous []target
		set      env.KernelSet
		key      string
	)
	for {
		var err error
		if at, err = s.skipPadding(at); err != nil {
			return nil, err
		} else if at == end {
			break
		}
		targets, next, err := s.container(at)
		if err != nil {
			return nil, fmt.Errorf("the container at byte %d %w", at, err)
		}
		isFirst := at == first
		if at = next; len(targets) == 0 {
			continue // only intermediate code for the linker
		}
		if !slices.Equal(targets, previous) { // most containers are like the one before
			previous = append(previous[:0], targets...)
			set = describe(targets)
			key = strings.Join(set.Cubins, " ") + "/" + strings.Join(set.PTX, " ") + "/" + set.ISA
		}
		set.Empty = isFirst && len(set.PTX) == 0 && next < end && s.startsEmpty(first)
		set.Count = sets[key].Count + 1
		if sets[key] = set; len(sets) > maxSets {
			return nil, fmt.Errorf("more than %d kinds of container, which is the limit", maxSets)
		}
	}
	var list []env.KernelSet
	for _, key := range slices.Sorted(maps.Keys(sets)) {
		list = append(list, sets[key])
	}
	slices.SortStableFunc(list, func(a, b env.KernelSet) int { return b.Count - a.Count })
	return list, nil
}

var errPastEnd = errors.New("runs past its end")

// peek returns at least count bytes from an offset.
func (s *section) peek(at int64, count int) ([]byte, error) {
	if int64(count) > s.end-at {
		return nil, errPastEnd
	}
	if at < s.start || at+int64(count) > s.start+int64(len(s.window)) {
		if s.headers++; s.headers > maxHeaders {
			return nil, fmt.Errorf("comes after %d headers, which is the limit", maxHeaders)
		}
		s.start, s.window = at, s.buffer[:min(int64(len(s.buffer)), s.end-at)]
		if n, err := s.r.ReadAt(s.window, at); n < len(s.window) {
			return nil, fmt.Errorf("cannot be read: %w", err)
		}
	}
	return s.window[at-s.start:], nil
}

// skipPadding passes the zeros with which the linker aligns containers.
func (s *section) skipPadding(from int64) (int64, error) {
	for at := from; at < s.end; at++ {
		next, err := s.peek(at, 1)
		switch {
		case err != nil:
			return 0, fmt.Errorf("byte %d %w", at, err)
		case next[0] != 0:
			return at, nil
		case at-from > maxPadding:
			return 0, fmt.Errorf("only zeros from byte %d on", from)
		}
	}
	return s.end, nil
}

// container returns the targets of the container at an offset, and where it ends.
func (s *section) container(at int64) (targets []target, end int64, err error) {
	le := binary.LittleEndian
	header, err := s.peek(at, containerHeader)
	if err != nil {
		return nil, 0, err
	}
	if le.Uint32(header) != containerMagic {
		return nil, 0, errors.New("does not start as one")
	}
	headerSize := int64(le.Uint16(header[6:]))
	if end, err = advance(at, headerSize, containerHeader, le.Uint64(header[8:]), s.end); err != nil {
		return nil, 0, err
	}
	targets = s.targets[:0]
	for at += headerSize; at < end; {
		entry, err := s.peek(at, entryHeader)
		if err == nil {
			at, err = advance(at, int64(le.Uint32(entry[4:])), entryHeader, le.Uint64(entry[8:]), end)
		}
		if err != nil {
			return nil, 0, fmt.Errorf("has an entry that %w", err)
		}
		if t, isCode := targetOf(entry); isCode && !slices.Contains(targets, t) {
			if targets = append(targets, t); t.number < 10 || t.number > 999 || len(targets) > maxTargets {
				return nil, 0, errors.New("has targets that no compiler writes")
			}
		}
	}
	return targets, end, nil
}

// startsEmpty reports whether the first cubin of a sound container is known to hold no code.
func (s *section) startsEmpty(container int64) bool {
	// An empty cubin is smaller than largestEmpty, and one with the least of kernels larger than surelyEmpty.
	const surelyEmpty, largestEmpty, unpackedSizeAt = 1600, 8 << 10, 56
	le := binary.LittleEndian
	start := make([]byte, min(largestEmpty, s.end-container))
	if n, _ := s.r.ReadAt(start, container); n < len(start) {
		return false
	}
	entry := start[min(int(le.Uint16(start[6:])), len(start)):]
	if len(entry) < unpackedSizeAt+8 {
		return false
	}
	if le.Uint64(entry[40:])&flagsCompressed != 0 {
		return le.Uint64(entry[unpackedSizeAt:]) <= surelyEmpty
	}
	size := uint64(le.Uint32(entry[4:])) + le.Uint64(entry[8:])
	return size <= uint64(len(entry)) && bytes.Contains(entry[:size], []byte(".symtab")) && !bytes.Contains(entry[:size], []byte(".text."))
}

// advance returns the offset after a header and its payload, which must not pass limit.
func advance(at, header, leastHeader int64, payload uint64, limit int64) (int64, error) {
	if header < leastHeader {
		return 0, errors.New("has too short a header")
	}
	if room := limit - at - header; room < 0 || payload > uint64(room) {
		return 0, errPastEnd
	}
	return at + header + int64(payload), nil
}
