package matrix_test

import (
	"strings"
	"testing"

	"envcheck/probe/env"
)

// In does, ! marks what is sure.
func TestRanksAndLimits(t *testing.T) {
	m := loaded(t)
	torchrun := func(ranks int) env.Launch { return env.Launch{Launcher: "torchrun", Ranks: ranks} }
	shm := func(kib int64) env.Limits { return env.Limits{SharedMemory: &env.SharedMemory{FreeKiB: kib}} }
	space := func(gib int64) env.Limits { return env.Limits{AddressSpaceKiB: new(gib << 20)} }
	locked := env.Limits{LockedMemoryKiB: new(int64(64))}
	const nccl, two = "process-group=nccl!", "gpu:H200 gpu:H200"
	for name, c := range map[string]struct {
		words, does string
		launch      env.Launch
		limits      env.Limits
		want        string
	}{
		"by rank":           {two, "uses-gpu=rank!", torchrun(3), env.Limits{}, "fail e:gpu-count"},
		"enough":            {two, "uses-gpu=rank!", torchrun(2), env.Limits{}, "pass"},
		"NCCL":              {two, "uses-gpu=any! " + nccl, torchrun(3), env.Limits{}, "fail e:gpu-count"},
		"perhaps NCCL":      {two, "process-group=nccl", torchrun(3), env.Limits{}, "warn w:gpu-count"},
		"shared, by gloo":   {two, "uses-gpu=0! process-group=gloo!", torchrun(3), env.Limits{}, "pass"},
		"on the CPU":        {two, "process-group=default!", torchrun(3), env.Limits{}, "pass"},
		"device number":     {two, "uses-gpu=2!", env.Launch{}, env.Limits{}, "fail e:gpu-count"},
		"guarded number":    {two, "uses-gpu=2", env.Launch{}, env.Limits{}, "pass"},
		"accelerate":        {two, "process-group=default", env.Launch{Launcher: "accelerate", Ranks: 3, ForGPUs: true, Adapts: true}, env.Limits{}, "fail e:gpu-count"},
		"one plain process": {"gpu:H200", "process-group=default", env.Launch{Launcher: "accelerate", Ranks: 3, ForGPUs: true, Adapts: true}, env.Limits{}, "pass"},
		"absent GPU picked": {two, "uses-gpu=any!", env.Launch{Launcher: "accelerate", Ranks: 1, Devices: []int{3}}, env.Limits{}, "fail e:gpu-count"},
		"no slot":           {two, "", env.Launch{Launcher: "deepspeed", Ranks: 1, Devices: []int{2}, Insists: true}, env.Limits{}, "fail e:gpu-count"},
		"vLLM":              {two, "", env.Launch{Launcher: "vllm", Ranks: 4, Insists: true}, env.Limits{}, "fail e:gpu-count"},
		"port":              {two, "", env.Launch{Launcher: "torchrun", Ranks: 1, Port: &env.Port{Number: 9, Taken: new(true)}}, env.Limits{}, "fail e:nccl-network"},
		"unused port":       {two, "", env.Launch{Launcher: "deepspeed", Ranks: 1, Port: &env.Port{Number: 9, ByRank: true, Taken: new(true)}}, env.Limits{}, "pass"},
		"old NCCL":          {two + " nvidia-nccl-cu12==2.14.3", nccl, torchrun(2), env.Limits{}, "warn w:nccl-version"},
		"old NCCL, alone":   {two + " nvidia-nccl-cu12==2.14.3", nccl, torchrun(1), env.Limits{}, "pass"},
		"NCCL that fails":   {"gpu:12.0 gpu:12.0 nvidia-nccl-cu12==2.25.1", nccl, torchrun(2), env.Limits{}, "fail e:nccl-version"},
		"small for loader":  {two, "loader-workers=4!", env.Launch{}, shm(64 << 10), "warn w:shared-memory"},
		"none for loader":   {two, "loader-workers=1!", env.Launch{}, shm(32), "fail e:shared-memory"},
		"ample for loader":  {two, "loader-workers=64!", env.Launch{}, shm(1 << 20), "pass"},
		"none, one rank":    {two, nccl, torchrun(1), shm(0), "pass"},
		"none, two ranks":   {two, nccl, torchrun(2), shm(0), "warn w:shared-memory"},
		"small for vLLM":    {two, "", env.Launch{Launcher: "vllm", Ranks: 2}, shm(64 << 10), "warn w:shared-memory"},
		"8 GiB":             {two, "", env.Launch{}, space(8), "fail e:process-limit"},
		"8 GiB, elsewhere":  {"gpu:A100", "", env.Launch{}, space(8), "warn w:process-limit"},
		"16 GiB, measured":  {two, "", env.Launch{}, space(16), "fail e:process-limit"},
		"16 GiB, elsewhere": {"gpu:A100", "", env.Launch{}, space(16), "warn w:process-limit"},
		"24 GiB":            {two, "", env.Launch{}, space(24), "pass"},
		"locked, one node":  {two, nccl, torchrun(2), locked, "pass"},
		"locked, two nodes": {two, nccl, env.Launch{Launcher: "torchrun", Ranks: 2, Nodes: 2}, locked, "warn w:process-limit"},
	} {
		job := using("torch")
		for word := range strings.FieldsSeq(c.does) {
			word, sure := strings.CutSuffix(word, "!")
			kind, value, _ := strings.Cut(word, "=")
			job.Does = append(job.Does, env.Activity{Kind: env.ActivityKind(kind), Value: value, Sure: sure, Source: "t.py:1"})
		}
		job.Launch = &c.launch
		e, options := installedScenario(t, m, c.words+" driver:580.95.05 torch==2.8.0+cu128", job)
		for i := range e.GPUs {
			e.GPUs[i].Basis = env.Probed
		}
		e.Machine = &env.Machine{Hardware: true, Limits: &c.limits}
		if report, err := m.Check(e, options); err != nil || outcome(report) != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, outcome(report), err, c.want)
		}
	}
}
