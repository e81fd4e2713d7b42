//go:build integration && linux

package slurm

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"envcheck/test/integration/internal/scene"
)

var nodes = []string{"n1", "n2"}

// cluster is a Slurm with a network namespace, a munge key and folders of its own.
type cluster struct {
	dir       string
	namespace string
	vars      []string
}

const slurmConf = `ClusterName=envcheck
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$DIR/munge.socket
StateSaveLocation=$DIR/state
SlurmdSpoolDir=$DIR/spool-%n
SlurmctldPidFile=$DIR/slurmctld.pid
SlurmdPidFile=$DIR/slurmd-%n.pid
PlugStackConfig=$DIR/plugstack.conf
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
TaskProlog=$DIR/task-prolog
HealthCheckProgram=$DIR/health-check
HealthCheckInterval=2
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 Gres=gpu:1
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 Gres=gpu:1
PartitionName=gpu Nodes=n[1-2] Default=YES State=UP
`

// Both nodes are this machine, so these two give each its own stand-in driver, from the file that setNode writes.
const (
	taskProlog  = "#!/bin/sh\nsed 's/^/export /' $DIR/$SLURMD_NODENAME.vars\n"
	healthCheck = `#!/bin/bash
mapfile -t vars <$DIR/$SLURMD_NODENAME.vars
env SLURM_CONF=$DIR/slurm.conf "${vars[@]}"`
)

func startCluster(t *testing.T, bin, venv string) *cluster {
	t.Helper()
	if os.Getuid() != 0 {
		t.Skip("slurmd and a network namespace need root")
	}
	for _, program := range []string{"slurmctld", "slurmd", "srun", "munged", "ip", "nsenter", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%v: run test/integration/setup slurm", err)
		}
	}
	c := &cluster{dir: t.TempDir()}
	c.vars = []string{"SLURM_CONF=" + c.path("slurm.conf"), "PATH=" + venv + "/bin:" + bin + ":/usr/sbin:/usr/bin:/sbin:/bin"}
	c.write(t, "slurm.conf", slurmConf)
	c.write(t, "gres.conf", "Name=gpu File=/dev/null Flags=nvidia_gpu_env\n")
	c.write(t, "munge.key", rand.Text()+rand.Text())
	c.write(t, "task-prolog", taskProlog)
	c.write(t, "health-check", fmt.Sprintf("%s PATH=%q %q\necho $? >>$DIR/$SLURMD_NODENAME.checks\n", healthCheck, bin+":/bin", example("health-check.sh")))
	for _, node := range nodes {
		c.setNode(t, node)
	}

	holder := exec.Command("sleep", "600")
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if err := scene.Serve(t, holder); err != nil {
		t.Skipf("cannot make a network namespace: %v", err)
	}
	c.namespace = fmt.Sprintf("--net=/proc/%d/ns/net", holder.Process.Pid)
	// Slurm resolves no name unless there is an address besides loopback. Both ends of the pair stay in the namespace.
	if out, code := c.run(t, "sh", "-ec", `ip link set lo up; ip link add name v0 type veth peer name v1
		ip address add 192.0.2.1/24 dev v0; ip link set dev v0 up; ip link set dev v1 up`); code != 0 {
		t.Skipf("cannot set up the namespace's network: %s", out)
	}

	c.serve(t, "munged", "--foreground", "--force", "--key-file="+c.path("munge.key"), "--socket="+c.path("munge.socket"),
		"--pid-file="+c.path("munge.pid"), "--seed-file="+c.path("munge.seed"))
	scene.Await(t, "munge's socket", func() bool { _, err := os.Stat(c.path("munge.socket")); return err == nil })
	c.serve(t, "slurmctld", "-D", "-i")
	for _, node := range nodes {
		c.serve(t, "slurmd", "-D", "-N", node)
	}
	c.awaitIdle(t)
	return c
}

func (c *cluster) path(name string) string { return filepath.Join(c.dir, name) }

// write replaces a file at one stroke, since the health check may be reading it.
func (c *cluster) write(t *testing.T, name, content string) {
	t.Helper()
	scene.Write(t, c.path(name+".new"), strings.ReplaceAll(content, "$DIR", c.dir))
	if err := os.Rename(c.path(name+".new"), c.path(name)); err != nil {
		t.Fatal(err)
	}
}

// setNode sets the variables that a node's tasks and health check get.
func (c *cluster) setNode(t *testing.T, node string, vars ...string) {
	t.Helper()
	c.write(t, node+".vars", strings.Join(append(vars, "STAND_IN=1\n"), "\n"))
}

func (c *cluster) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "nsenter", append([]string{c.namespace}, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.dir, c.vars, time.Second
	return cmd
}

func (c *cluster) serve(t *testing.T, args ...string) {
	t.Helper()
	if err := scene.Serve(t, c.command(context.Background(), args...)); err != nil {
		t.Fatal(err)
	}
}

func (c *cluster) run(t *testing.T, args ...string) (output string, code int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	return scene.Run(t, c.command(ctx, args...))
}

// state returns a node's state and the reason for it, as in "idle none".
func (c *cluster) state(t *testing.T, node string) string {
	t.Helper()
	out, _ := c.run(t, "sinfo", "--noheader", "--nodes="+node, "--format=%t %E")
	return strings.TrimSpace(out)
}

func (c *cluster) awaitIdle(t *testing.T) {
	t.Helper()
	for _, node := range nodes {
		scene.Await(t, node+" to be idle", func() bool { return c.state(t, node) == "idle none" })
	}
}

// awaitHealthChecks returns once each node has finished a check that began after the call.
func (c *cluster) awaitHealthChecks(t *testing.T) {
	t.Helper()
	for _, node := range nodes {
		c.write(t, node+".checks", "")
	}
	for _, node := range nodes {
		var codes []string
		scene.Await(t, "two health checks of "+node, func() bool {
			codes = strings.Fields(scene.Read(t, c.path(node+".checks")))
			return len(codes) >= 2
		})
		if codes[1] != "0" {
			t.Fatalf("the health check of %s exited %s", node, codes[1])
		}
	}
}
