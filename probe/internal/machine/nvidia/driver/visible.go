package driver

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/text"
)

const (
	gpuPrefix = "GPU-"
	migPrefix = "MIG-"
)

// device is what CUDA offers to a job: a whole GPU, or one slice of it. The zero device is a place that holds nothing usable.
type device struct {
	gpu   *env.GPU
	slice *env.Slice
}

// deviceOf returns what a job gets that asks for the GPU: in MIG mode, its first slice.
func deviceOf(gpu *env.GPU) device {
	switch {
	case !gpu.MIG:
		return device{gpu: gpu}
	case len(gpu.Slices) > 0:
		return device{gpu, &gpu.Slices[0]}
	default:
		return device{}
	}
}

// MarkVisible sets Visible on the GPUs and slices that CUDA would offer under these variables.
func MarkVisible(gpus []env.GPU, vars map[string]string) {
	for i := range gpus {
		gpus[i].Visible = false
		for j := range gpus[i].Slices {
			gpus[i].Slices[j].Visible = false
		}
	}
	var chosen []device
	switch list, set := vars["CUDA_VISIBLE_DEVICES"]; {
	case !set:
		for i := range gpus {
			chosen = append(chosen, deviceOf(&gpus[i]))
		}
	case text.ContainsAny(strings.SplitN(list, ",", 2)[0], gpuPrefix, migPrefix):
		chosen = choose(list, func(entry string) (device, bool) { return byID(gpus, entry) })
	default:
		numbered := number(gpus, vars["CUDA_DEVICE_ORDER"] == "PCI_BUS_ID")
		chosen = choose(list, func(entry string) (device, bool) { return byNumber(numbered, entry) })
	}
	for _, d := range chosen {
		if d.gpu != nil {
			d.gpu.Visible = true
		}
		if d.slice != nil {
			d.slice.Visible = true
		}
	}
}

// choose reads the list as CUDA does: the first entry that names nothing ends it, and a repeated one voids it.
func choose(list string, find func(entry string) (device, bool)) []device {
	var chosen []device
	var entries []string
	for entry := range strings.SplitSeq(list, ",") {
		entry = strings.TrimSpace(entry)
		d, found := find(entry)
		if !found {
			break
		}
		if slices.Contains(entries, entry) {
			return nil
		}
		chosen, entries = append(chosen, d), append(entries, entry)
	}
	return chosen
}

// number returns the devices by CUDA's numbers, in which a lost GPU keeps its place.
//
// CUDA puts the fastest GPU first unless told otherwise, by a measure that it does not publish. Generation and then
// memory stand in for it here; GPUs of one model stay in PCI order.
func number(gpus []env.GPU, pciOrder bool) map[int]device {
	order := make([]*env.GPU, len(gpus))
	for i := range gpus {
		order[i] = &gpus[i]
	}
	if !pciOrder {
		slices.SortStableFunc(order, func(a, b *env.GPU) int {
			if a.Name == b.Name {
				return 0
			}
			return cmp.Or(version.Order(b.Capability, a.Capability), cmp.Compare(b.TotalMiB, a.TotalMiB))
		})
	}
	numbered, next := map[int]device{}, 0
	for i, gpu := range order {
		numbered[gpus[i].Index], next = deviceOf(gpu), gpus[i].Index+1
	}
	// Newer drivers number the further slices too.
	for _, gpu := range order {
		for i := 1; i < len(gpu.Slices); i++ {
			numbered[next] = device{gpu, &gpu.Slices[i]}
			next++
		}
	}
	return numbered
}

// byNumber reads an entry as C's strtol does: what follows the digits is ignored.
func byNumber(numbered map[int]device, entry string) (device, bool) {
	entry = strings.TrimPrefix(entry, "+")
	wanted, err := strconv.Atoi(strings.TrimSuffix(entry, strings.TrimLeft(entry, "0123456789")))
	if err != nil {
		return device{}, false
	}
	for n := range numbered {
		if n >= wanted {
			return numbered[wanted], true
		}
	}
	return device{}, false
}

// byID finds the GPU or slice whose id alone begins with the entry.
func byID(gpus []env.GPU, entry string) (device, bool) {
	isID := strings.HasPrefix(entry, gpuPrefix) || strings.HasPrefix(entry, migPrefix)
	if !isID || len(entry) == len(gpuPrefix) {
		return device{}, false
	}
	names := func(id string) bool { return len(id) >= len(entry) && strings.EqualFold(id[:len(entry)], entry) }
	var matches []device
	for i := range gpus {
		gpu := &gpus[i]
		if names(gpu.UUID) {
			matches = append(matches, deviceOf(gpu))
		}
		for j := range gpu.Slices {
			if names(gpu.Slices[j].UUID) {
				matches = append(matches, device{gpu, &gpu.Slices[j]})
			}
		}
	}
	if len(matches) == 0 {
		return byUnseenID(gpus, entry)
	}
	return matches[0], len(matches) == 1
}

// byUnseenID gives the benefit of the doubt to an entry that may be right though no listed id fits it.
func byUnseenID(gpus []env.GPU, entry string) (device, bool) {
	for i := range gpus {
		gpu := &gpus[i]
		switch {
		case len(gpu.Slices) > 0 && strings.HasPrefix(entry, migPrefix+gpu.UUID+"/"):
			// The older spelling, MIG-GPU-uuid/instance/instance, names the parent for certain. The freest slice
			// raises no alarm that another would not.
			freest := &gpu.Slices[0]
			for j := range gpu.Slices {
				if slice := &gpu.Slices[j]; slice.FreeMiB != nil && freest.FreeMiB != nil && *slice.FreeMiB > *freest.FreeMiB {
					freest = slice
				}
			}
			return device{gpu, freest}, true
		case gpu.UUID == "", strings.HasPrefix(entry, migPrefix) && !gpu.MIG && gpu.TotalMiB == 0:
			// Its id or its slices could not be read.
			return deviceOf(gpu), true
		}
	}
	return device{}, false
}
