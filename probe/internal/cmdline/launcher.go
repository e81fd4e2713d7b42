package cmdline

import (
	"fmt"
	"slices"
	"strings"

	"envcheck/internal/dataset"
)

// Launcher is a Python program that starts a job. data/probe/launchers.toml explains its fields.
type Launcher struct {
	Name, Imports, Needs    string
	Programs, Modules       []string
	Valued, Switches, Pairs dataset.Words
	Hiding, Sets            dataset.Words
	AddsFolder              dataset.Words `toml:"adds_folder"`
	Abbreviates, Notebook   bool
	Port                    int
	Hostfile                string
	GPUTypes                dataset.Words `toml:"gpu_types"`
	// From these releases of Package on, a launch on one node finds a free port: whatever it is told, or where it is told none.
	Package           string
	AnyPortFrom       string `toml:"any_port_from"`
	NoDefaultPortFrom string `toml:"no_default_port_from"`
}

var launchers = dataset.Lazy[struct {
	Launcher []Launcher
	VLLM     server
	Slurm    struct {
		Options    dataset.Words
		NodeCounts dataset.Words `toml:"node_counts"`
	}
}]("probe/launchers.toml")

// Launch is what a Launcher is told.
type Launch struct {
	*Launcher
	// Options has the values of each option, under its usual name with hyphens. A switch has none.
	Options map[string][]string
	// Words is the script, module or notebook, and what follows it.
	Words []string
	// Doubt says why Words is not known, or why the job will not be what it names.
	Doubt error
}

// Has reports whether any of the options is given.
func (l *Launch) Has(options ...string) bool {
	return slices.ContainsFunc(options, func(option string) bool { _, given := l.Options[option]; return given })
}

// Value returns an option's last value, or "".
func (l *Launch) Value(option string) string {
	if values := l.Options[option]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// ReadLaunch reads the arguments of a script of some name, or else of a module. It returns nil for any but a launcher.
func ReadLaunch(program, module string, args []string) *Launch {
	for i := range launchers().Launcher {
		launcher := &launchers().Launcher[i]
		name, forms := program, launcher.Programs
		if module != "" {
			name, forms = module, launcher.Modules
		}
		switch {
		case slices.Contains(forms, name):
			return launcher.read(args)
		case len(args) > 0 && slices.Contains(forms, name+" "+args[0]):
			return launcher.read(args[1:])
		}
	}
	return nil
}

func (l *Launcher) read(args []string) *Launch {
	launch := &Launch{Launcher: l, Options: map[string][]string{}}
	for len(args) > 0 && launch.Doubt == nil {
		switch arg := args[0]; {
		case arg == "--":
			launch.Words, args = append(launch.Words, args[1:]...), nil
		case len(arg) > 1 && arg[0] == '-':
			args = launch.readOption(arg, args[1:])
		case l.Notebook:
			launch.Words, args = append(launch.Words, arg), args[1:]
		default:
			launch.Words, args = args, nil
		}
	}
	hiding := l.Hiding.List()
	switch hidden := slices.IndexFunc(hiding, func(option string) bool { return launch.Has(option) }); {
	case launch.Doubt != nil:
	case hidden >= 0:
		launch.Doubt = fmt.Errorf("%s is not followed with %s", l.Name, hiding[hidden])
	case len(launch.Words) == 0 || launch.Words[0] == "" || l.Needs != "" && !launch.Has(l.Needs):
		launch.Doubt = fmt.Errorf("%s is given nothing to run", l.Name)
	case !Known(launch.Words[0]) || l.Notebook && !Known(launch.Words...):
		launch.Doubt = fmt.Errorf("what %s runs depends on a value that is not known", l.Name)
	}
	return launch
}

// readOption takes one option, and returns the arguments after its values.
func (l *Launch) readOption(arg string, rest []string) []string {
	typed, value, joined := strings.Cut(arg, "=")
	if arg[1] != '-' && len(typed) > 2 { // as in -r3
		typed, value, joined = arg[:2], arg[2:], true
	}
	name, count := l.option(strings.ReplaceAll(typed, "_", "-"))
	switch {
	case joined && count == 1:
		l.Options[name] = append(l.Options[name], value)
	case joined && name == "" && arg[1] == '-' && Known(typed): // whatever it means, it takes no other word
	case joined || name == "" || count > len(rest):
		l.Doubt = fmt.Errorf("%s's option %s is not understood, so what it runs is not certain", l.Name, Show(typed))
	default:
		l.Options[name], rest = append(l.Options[name], rest[:count]...), rest[count:]
	}
	return rest
}

// option returns an option's usual name and how many values it takes. The name is empty where there is no such one.
func (l *Launcher) option(typed string) (name string, values int) {
	starts := 0
	for count, options := range []dataset.Words{l.Switches, l.Valued, l.Pairs} {
		for _, option := range options.List() {
			names := strings.Split(option, "|")
			if slices.Contains(names, typed) {
				return names[len(names)-1], count
			}
			if l.Abbreviates && slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, typed) }) {
				name, values, starts = names[len(names)-1], count, starts+1
			}
		}
	}
	if starts != 1 {
		return "", 0
	}
	return name, values
}
