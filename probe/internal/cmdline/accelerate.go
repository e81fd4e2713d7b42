package cmdline

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"envcheck/probe/env"
)

// AccelerateFile returns the path of accelerate's file of settings. There need be none.
func (l *Launch) AccelerateFile(vars map[string]string) string {
	cache := cmp.Or(vars["XDG_CACHE_HOME"], filepath.Join(vars["HOME"], ".cache"))
	home := cmp.Or(vars["HF_HOME"], filepath.Join(cache, "huggingface"))
	return cmp.Or(l.Value("--config-file"), filepath.Join(home, "accelerate", "default_config.yaml"))
}

// readSettings returns the plain values at the top of a YAML or JSON file, under the names of their options.
func (s Setting) readSettings(path string) (map[string]string, error) {
	if !Known(path) {
		return nil, errors.New("the path is not known")
	}
	text, err := s.Read(path)
	if err != nil {
		return nil, err
	}
	var nodes map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(text), &nodes); err != nil {
		return nil, err
	}
	settings := map[string]string{}
	for key, node := range nodes {
		name := "--" + strings.ReplaceAll(key, "_", "-")
		if node.Kind != yaml.ScalarNode {
			settings[name] = Unknown
		} else if node.Tag != "!!null" {
			settings[name] = node.Value
		}
	}
	return settings, nil
}

func (l *Launch) accelerateRanks(s Setting) *env.Launch {
	file := l.AccelerateFile(s.Vars)
	settings, err := s.readSettings(file)
	noFile := errors.Is(err, fs.ErrNotExist) && !l.Has("--config-file")
	forGPUs := l.Has("--multi-gpu", "--use-deepspeed", "--use-fsdp", "--use-megatron-lm") || l.GPUTypes.Has(settings["--distributed-type"])
	get := func(option, usual string) string {
		if err != nil && !noFile {
			usual = Unknown
		}
		return cmp.Or(l.Value(option), settings[option], usual)
	}
	machines := Count(get("--num-machines", "1"))
	if errors.Is(err, errors.ErrUnsupported) && !l.Has("--config-file", "--num-machines") {
		machines = 1 // a default file, out of sight, cannot know a batch job's other machines
	}
	if l.Has("--cpu", "--tpu") || machines == 0 {
		return nil
	}
	launch := &env.Launch{Launcher: l.Name, Option: "--num_processes", Nodes: several(machines), Devices: numbers(get("--gpu-ids", "all"))}
	if launch.Devices == nil && get("--gpu-ids", "all") != "all" && err == nil || !Known(l.Value("--gpu-ids")) {
		launch.Ranks = 0 // its GPUs are named in a way that cannot be counted
	} else {
		launch.Ranks = Count(get("--num-processes", "")) / machines
	}
	if !forGPUs && !noFile {
		if err != nil {
			return nil
		}
		return &env.Launch{Launcher: l.Name, Ranks: 1, Option: "--gpu_ids", Devices: launch.Devices}
	}
	launch.ForGPUs, launch.Adapts, launch.EveryGPU = true, !forGPUs, get("--num-processes", "") == ""
	if !l.Has("--num-processes") && settings["--num-processes"] != "" {
		launch.Option = "num_processes in " + file
	}
	if (launch.Ranks > 1 || forGPUs || launch.EveryGPU) && (machines == 1 || get("--machine-rank", "0") == "0") {
		launch.Port = l.port("--main_process_port", get("--main-process-port", ""))
	}
	return launch
}
