package launch

import (
	"fmt"
	"strings"
	"testing"

	"envcheck/probe/env"
	"envcheck/probe/internal/cmdline"
	"envcheck/probe/internal/host/hosttest"
)

func inWords(l *env.Launch) string {
	if l == nil {
		return ""
	}
	words := []string{fmt.Sprint(l.Ranks)}
	add := func(when bool, word ...any) {
		if when {
			words = append(words, fmt.Sprint(word...))
		}
	}
	add(l.EveryGPU, "every")
	add(l.Adapts, "adapts")
	add(l.Insists, "insists")
	add(l.Nodes > 0, "nodes=", l.Nodes)
	add(l.Devices != nil, l.Devices)
	if l.Port != nil {
		add(true, ":", l.Port.Number)
	}
	return strings.Join(words, " ")
}

func readOn(t *testing.T, line string, files hosttest.Files) Job {
	t.Helper()
	const script = "#!/bin/python\n"
	j, err := Read(hosttest.New(t, "PATH=/bin HOME=/h", files, hosttest.Files{
		"/bin/python": "", "/bin/torchrun": script, "/bin/accelerate": script, "/bin/deepspeed": script, "/bin/vllm": script,
		"/multi.yaml": "distributed_type: MULTI_GPU\nnum_processes: 16\nnum_machines: 2\nmachine_rank: 0\nmain_process_port: 1234\ngpu_ids: all\n",
		"/one.json":   `{"distributed_type": "NO", "num_processes": 1, "gpu_ids": "3"}`,
		"/serve.yaml": "tensor-parallel-size: 4\n", "/bad.yaml": "[",
	}), line, nil)
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func TestRanks(t *testing.T) {
	for line, want := range map[string]string{
		"python t.py -tp 2":                                                           "",
		"torchrun t.py --nproc-per-node 9":                                            "1 :29500",
		"torchrun --nproc_per_node=4 --standalone t.py":                               "4",
		"python -m torch.distributed.launch --nproc 2 --master_port 7 t.py":           "2 :7",
		"PET_NPROC_PER_NODE=3 PET_MASTER_PORT=0 torchrun t.py":                        "3",
		"torchrun --nproc-per-node gpu --nnodes 2:4 --node-rank 1 t.py":               "0 every nodes=2",
		"torchrun --nproc-per-node $(nproc) --node-rank $(hostname) t.py":             "0",
		"torchrun --rdzv-endpoint h:99 t.py":                                          "1 :99",
		"torchrun --rdzv-backend c10d --rdzv-endpoint h:99 t.py":                      "1",
		"accelerate launch --num_processes 2 t.py":                                    "2 adapts :29500",
		"accelerate launch --num_processes 1 t.py":                                    "1 adapts",
		"accelerate launch --cpu --num_processes 2 t.py":                              "",
		"accelerate launch --multi_gpu --gpu_ids 0,2 --num_processes 2 t.py":          "2 [0 2] :29500",
		"accelerate launch --config_file multi.yaml t.py":                             "8 nodes=2 :1234",
		"accelerate launch --config_file multi.yaml --machine_rank 1 t.py":            "8 nodes=2",
		"accelerate launch --config_file one.json --num_processes 4 t.py":             "1 [3]",
		"accelerate launch --config_file bad.yaml --multi_gpu --num_processes 4 t.py": "",
		"deepspeed t.py":                                                        "0 every :29500",
		"deepspeed --num_gpus=2 t.py":                                           "2 [0 1] :29500",
		"deepspeed -i localhost:3,1 t.py":                                       "2 insists [1 3] :29500",
		"deepspeed -H hosts --num_gpus 8 t.py":                                  "",
		"vllm serve m -tp 2 --pipeline_parallel_size=3":                         "6 insists",
		"vllm serve m -dp 8 -dpl 2 --config serve.yaml":                         "8 insists",
		"python -m vllm.entrypoints.openai.api_server --tensor-parallel-size 2": "2 insists",
		"vllm serve m -tp 2 --distributed-executor-backend ray":                 "",
		"vllm serve m -tp 2 --nnodes 2":                                         "",
		"vllm chat -tp 2":                                                       "",
	} {
		if got := inWords(readOn(t, line, nil).Ranks); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestBatchScripts(t *testing.T) {
	for body, want := range map[string]string{
		"--gres=gpu:a100:2,tmp:9G\nmodule load cuda\nN=4\ntorchrun --nproc-per-node $N t.py":            "2 for 4",
		"--gres gpu\nsrun apptainer exec --nv x.sif envcheck run -- vllm serve m -tp 2":                 "1 for 2 insists",
		"-N2 -G 8 # or 7 and 1\nsrun bash -c 'torchrun --nnodes $SLURM_NNODES --nproc-per-node 8 t.py'": "7 for 8 nodes=2",
		"--gpus-per-node=4 --ntasks-per-node=4\nsrun torchrun --nproc-per-node 4 t.py":                  "4 for 16",
		"--gpus-per-node=4 --ntasks-per-node=4\nsrun --ntasks-per-node 1 torchrun --nproc 4 t.py":       "4 for 4",
		"--gpus-per-node=4 --ntasks-per-node=4\ntorchrun --nproc-per-node 4 t.py":                       "4 for 4",
		"--gpus-per-task=1 -n 8 -N 2\nsrun python t.py -n 99":                                           "4 for 4",
		"--gres=gpu:2\ntorchrun --nproc-per-node ${SLURM_GPUS_ON_NODE:-8} t.py":                         "2 for 0",
		"--gres=gpu:2\nif [ -n \"$BIG\" ]; then torchrun --nproc-per-node 8 t.py; fi":                   "",
		"--gres=gpu:2\nray start --head\nvllm serve m -tp 8":                                            "",
		"--gres=gpu:2 --exclusive\ntorchrun --nproc-per-node 8 t.py":                                    "",
		"--time=1\ncd x\n#SBATCH --gres=gpu:1\ntorchrun --nproc-per-node 8 t.py":                        "",
	} {
		got := ""
		if b := readOn(t, "sbatch job", hosttest.Files{"/job": "#!/bin/bash\n#SBATCH " + body}).Batch; b != nil {
			got = fmt.Sprint(b.GPUs, " for ", inWords(&b.Launch))
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
	b := readOn(t, "sbatch --gres=gpu:8 job", hosttest.Files{"/job": "#!/bin/sh\n#SBATCH --gres=gpu:1\ntorchrun t.py"}).Batch
	if b == nil || b.GPUs != 8 {
		t.Errorf("sbatch's own option does not count: %+v", b)
	}
}

func TestLimitsOnTheWay(t *testing.T) {
	for line, want := range map[string]string{
		"ulimit -Sv 100; python t.py":                               "100",
		"ulimit -v 100; bash -c 'ulimit -v unlimited; python t.py'": "unlimited",
		"ulimit -H -v 100; (ulimit -v 5); python t.py":              "",
		"[ -n x ] && ulimit -v 100; python t.py":                    cmdline.Unknown,
		"prlimit --as=2048:4096 python t.py":                        "2",
	} {
		if got := readOn(t, line, nil).Limits[cmdline.AddressSpace]; got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
