package cmdline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"envcheck/internal/dataset"
	"envcheck/probe/env"
)

// server is vLLM's. data/probe/launchers.toml explains its fields.
type server struct {
	Program, Modules                     string
	Factors, Replicas, Others, Spreading dataset.Words
	Cluster                              string
}

// ServerRanks returns the workers that vLLM starts on this node, for a script of some name or else a module.
// It returns nil for any other program, and where the workers may be on other nodes.
func ServerRanks(program, module string, args []string, s Setting) *env.Launch {
	v := launchers().VLLM
	if !strings.HasPrefix(module, v.Modules) && (module != "" || len(args) == 0 || program+" "+args[0] != v.Program) {
		return nil
	}
	options := v.read(args)
	if file, given := options["--config"]; given {
		settings, err := s.readSettings(file)
		if err != nil {
			return nil
		}
		maps.Copy(settings, options)
		options = settings
	}
	// Releases that are short of GPUs turn to a Ray cluster unasked.
	_, noCluster := s.Read(v.Cluster)
	spreads := func(option string) bool { _, given := options[option]; return given }
	if noCluster == nil || s.Vars["RAY_ADDRESS"] != "" || slices.ContainsFunc(v.Spreading.List(), spreads) ||
		cmp.Or(options["--nnodes"], "1") != "1" || cmp.Or(options["--distributed-executor-backend"], "mp") != "mp" ||
		cmp.Or(options["--data-parallel-backend"], "mp") != "mp" {
		return nil
	}
	factors := v.Factors.List()
	if at := slices.IndexFunc(v.Replicas.List(), func(names string) bool { return spreads(usualName(names)) }); at >= 0 {
		factors = append(factors, v.Replicas.List()[at])
	}
	launch := &env.Launch{Launcher: "vllm", Ranks: 1, ForGPUs: true, Insists: true}
	var named []string
	for _, names := range factors {
		if n := Count(cmp.Or(options[usualName(names)], "1")); n != 1 {
			launch.Ranks, named = min(launch.Ranks*n, MaxCount), append(named, usualName(names))
		}
	}
	launch.Option = strings.Join(named, " times ")
	return launch
}

func usualName(names string) string { return names[strings.LastIndex(names, "|")+1:] }

// read picks out the options that matter from the hundreds that there are.
func (v server) read(args []string) map[string]string {
	options := map[string]string{}
	wanted := slices.Concat(v.Factors.List(), v.Replicas.List(), v.Others.List(), v.Spreading.List())
	for i, arg := range args {
		typed, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		for _, names := range wanted {
			if slices.Contains(strings.Split(names, "|"), strings.ReplaceAll(typed, "_", "-")) {
				options[usualName(names)] = value
			}
		}
	}
	return options
}
