package cmdline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"envcheck/probe/env"
)

// MaxCount is far beyond the ranks or GPUs of any node. A greater number counts as not known.
const MaxCount = 1 << 16

// Setting is what a launcher finds besides its words.
type Setting struct {
	// Vars holds the variables. A value may hold Unknown.
	Vars map[string]string
	// Read returns a small file. Its error matches fs.ErrNotExist only if the file is known to be absent.
	Read func(path string) (string, error)
}

// Ranks returns how a launcher starts its ranks, or nil where it starts none or that cannot be told.
func (l *Launch) Ranks(s Setting) *env.Launch {
	if l.Doubt != nil && len(l.Words) == 0 { // some of its options were not read
		return nil
	}
	switch l.Name {
	case "torchrun":
		return l.torchrunRanks(s)
	case "accelerate":
		return l.accelerateRanks(s)
	case "deepspeed":
		return l.deepspeedRanks(s)
	}
	return nil
}

// Count returns a positive number, or 0.
func Count(word string) int {
	n, err := strconv.Atoi(strings.TrimSpace(word))
	if err != nil || n < 0 || n > MaxCount {
		return 0
	}
	return n
}

// numbers reads a list such as 0,2. It returns nil for anything else.
func numbers(list string) []int {
	var all []int
	for word := range strings.SplitSeq(list, ",") {
		if Count(word) == 0 && strings.TrimSpace(word) != "0" {
			return nil
		}
		all = append(all, Count(word))
	}
	return all
}

// ReadPort returns the port that an option gives, or nil where any free one will do or the value is not known.
func ReadPort(option, value string) *env.Port {
	if n := Count(value); n > 0 && n < 1<<16 {
		return &env.Port{Number: n, Option: option}
	}
	return nil
}

func (l *Launch) port(option, value string) *env.Port {
	if value == "" {
		return &env.Port{Number: l.Port, Option: option, Default: true}
	}
	return ReadPort(option, value)
}

func several(nodes int) int {
	if nodes > 1 {
		return nodes
	}
	return 0
}

func (l *Launch) torchrunRanks(s Setting) *env.Launch {
	// Each option has a variable that gives its default.
	get := func(option string) (name, value string) {
		variable := "PET_" + strings.ToUpper(strings.ReplaceAll(option[2:], "-", "_"))
		if !l.Has(option) && s.Vars[variable] != "" {
			return variable, s.Vars[variable]
		}
		return option, l.Value(option)
	}
	value := func(option string) string { _, v := get(option); return v }
	option, ranks := get("--nproc-per-node")
	launch := &env.Launch{Launcher: l.Name, Ranks: Count(cmp.Or(ranks, "1")), Option: option, EveryGPU: ranks == "gpu" || ranks == "auto"}
	fewest, _, _ := strings.Cut(value("--nnodes"), ":")
	launch.Nodes = several(Count(fewest))
	// Any other backend joins a listener that is already there.
	if l.Has("--standalone") || cmp.Or(value("--standalone"), "0") != "0" ||
		cmp.Or(value("--rdzv-backend"), "static") != "static" || cmp.Or(value("--node-rank"), "0") != "0" {
		return launch
	}
	if option, endpoint := get("--rdzv-endpoint"); endpoint == "" {
		launch.Port = l.port(get("--master-port"))
	} else if at := strings.LastIndex(endpoint, ":"); at >= 0 {
		launch.Port = ReadPort(option, endpoint[at+1:])
	}
	return launch
}

func (l *Launch) deepspeedRanks(s Setting) *env.Launch {
	if _, err := s.Read(l.Hostfile); err == nil || l.Has("--hostfile", "--no-ssh", "--force-multi", "--autotuning") {
		return nil // the ranks may all be on other nodes
	}
	launch := &env.Launch{Launcher: l.Name, ForGPUs: true, Port: l.port("--master-port", l.Value("--master-port"))}
	if launch.Port != nil {
		launch.Port.ByRank = true
	}
	slots := func(option string) []int {
		list, _ := strings.CutPrefix(l.Value(option), "localhost:")
		return numbers(list)
	}
	switch {
	case l.Has("--include"):
		launch.Option, launch.Devices, launch.Insists = "--include", slices.Compact(slices.Sorted(slices.Values(slots("--include")))), true
		launch.Ranks = len(launch.Devices)
	case l.Has("--exclude"):
		launch.Option, launch.Devices, launch.Insists = "--exclude", slots("--exclude"), true
	case l.Has("--num-gpus"):
		launch.Option, launch.Ranks = "--num_gpus", Count(l.Value("--num-gpus"))
		for i := range launch.Ranks {
			launch.Devices = append(launch.Devices, i)
		}
	default:
		launch.EveryGPU = true
	}
	return launch
}
