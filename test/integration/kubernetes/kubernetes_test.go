//go:build integration && linux

package kubernetes

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"envcheck/test/integration/internal/scene"
)

func TestOnAnAPIServer(t *testing.T) {
	startAPIServer(t)
	t.Run("manifests", testManifests)
	t.Run("sweep", testSweep)
}

func testManifests(t *testing.T) {
	for _, name := range []string{"train.yaml", "sweep.yaml"} {
		manifest := scene.Read(t, example(name))
		out, code := create(t, manifest, "--dry-run=server")
		scene.Expect(t, out, code, 0, "created")

		// These two show that the server looks at both names and meaning.
		out, code = create(t, strings.Replace(manifest, "volumeMounts", "volumeMount", 1), "--dry-run=server")
		scene.Expect(t, out, code, 1, "unknown field")
		out, code = create(t, strings.Replace(manifest, "spec.nodeName", "spec.node", 1), "--dry-run=server")
		scene.Expect(t, out, code, 1, "fieldPath")
	}
}

// With no kubelet there are no logs, and with no controller nothing ends a foreground deletion. The rest is real.
const kubectlWithoutNodes = `#!/bin/sh
case $1 in
  logs) exec cat "$(dirname "$0")/$2.log" ;;
  delete) exec %[1]q "$@" --cascade=background ;;
  *) exec %[1]q "$@" ;;
esac
`

const sweepPod = `{apiVersion: v1, kind: Pod, metadata: {name: on-%[1]s, labels: {app: envcheck-sweep}},
spec: {nodeName: %[1]s, containers: [{name: envcheck, image: registry.example.org/train}]}}`

func testSweep(t *testing.T) {
	built, dir := images{scene.Bin(t), scene.Venv(t)}, t.TempDir()
	program, err := exec.LookPath("kubectl")
	if err != nil {
		t.Fatal(err)
	}
	scene.Write(t, dir+"/kubectl", fmt.Sprintf(kubectlWithoutNodes, program))
	setNode := func(node string, vars ...string) {
		log, _, code := built.runInit(t, "sweep.yaml", node, vars...)
		if code != 0 {
			t.Fatalf("on %s the container exited %d, and would be restarted: %s", node, code, log)
		}
		scene.Write(t, dir+"/on-"+node+".log", log)
	}
	sweep := func(want int, phrases ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), example("sweep.sh"), "1s")
		cmd.Env = append(os.Environ(), "PATH="+dir+":"+built.bin+":"+os.Getenv("PATH"))
		out, code := scene.Run(t, cmd)
		scene.Expect(t, out, code, want, append(phrases, "deleted")...)
	}

	current := scene.Node(t, "535.104.05", "12.2")
	for _, node := range []string{"gpu1", "gpu2", "gpu3"} {
		out, code := create(t, fmt.Sprintf(sweepPod, node))
		scene.Expect(t, out, code, 0)
		setNode(node, current...)
	}
	setNode("gpu2", append(current, "FAKE_GPUS=NVIDIA A100-SXM4-40GB:8.0:40960:10")...) // busy, which is no fault
	sweep(0, "gpu[1-3]")

	setNode("gpu3", scene.Node(t, "470.82.01", "11.4")...)
	sweep(1, "gpu[1-2]", "gpu3", "470.82.01")

	scene.Write(t, dir+"/on-gpu3.log", "")
	sweep(1, "gpu[1-2]", "no report from gpu3")
}
