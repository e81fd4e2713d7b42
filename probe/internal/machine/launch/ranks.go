package launch

import (
	"path/filepath"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/cmdline"
)

// maxSettings is the size of the largest file of settings or batch script that is read.
const maxSettings = 1 << 20

func (j *Job) setting() cmdline.Setting {
	return cmdline.Setting{Vars: j.command().AllVars(), Read: j.readSmall}
}

func (j *Job) readSmall(path string) (string, error) { return files{j.Host}.Text(path, maxSettings) }

// readBatch returns what the Slurm batch script says that a command submits or runs, or nil.
func (j *Job) readBatch(args []string) *env.Batch {
	submits := filepath.Base(args[0]) == "sbatch"
	if !submits && !cmdline.IsShell(filepath.Base(args[0])) {
		args = args[:1]
	}
	at := slices.IndexFunc(args, func(arg string) bool {
		head, _ := j.Host.ReadHead(arg, headSize) // most words are no file
		return strings.HasPrefix(string(head), "#!") && strings.Contains(string(head), "\n#SBATCH")
	})
	if at < 0 {
		return nil
	}
	script, err := j.readSmall(args[at])
	if err != nil {
		return nil
	}
	return cmdline.ReadBatch(args[at], script, args[:at], j.readSmall)
}
