//go:build integration && linux

package kubernetes

import (
	"os/exec"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"envcheck/test/integration/internal/scene"
)

func example(name string) string { return scene.Path("docs", "examples", "kubernetes", name) }

// podSpec is the part of a pod that runInit acts on.
type podSpec struct {
	InitContainers []struct {
		Image   string
		Command []string
		Env     []struct {
			Name, Value string
			ValueFrom   struct {
				FieldRef struct {
					FieldPath string `yaml:"fieldPath"`
				} `yaml:"fieldRef"`
			} `yaml:"valueFrom"`
		}
		VolumeMounts []struct {
			Name      string
			MountPath string `yaml:"mountPath"`
		} `yaml:"volumeMounts"`
	} `yaml:"initContainers"`
	Template *struct{ Spec *podSpec }
}

// images stands for the installer image and the training image, by the folders that hold their files.
type images struct{ bin, venv string }

// runInit runs a manifest's init containers in order, with folders for their volumes. It returns how the last one ended.
func (i images) runInit(t *testing.T, manifest, node string, vars ...string) (log, message string, code int) {
	t.Helper()
	var object struct{ Spec *podSpec }
	if err := yaml.Unmarshal([]byte(scene.Read(t, example(manifest))), &object); err != nil {
		t.Fatal(err)
	}
	pod := object.Spec
	if pod.Template != nil {
		pod = pod.Template.Spec
	}
	volumes, messageFile := map[string]string{}, t.TempDir()+"/termination-log"
	for _, container := range pod.InitContainers {
		scene.Write(t, messageFile, "")
		paths, searchPath := []string{"/dev/termination-log", messageFile}, "/usr/bin:/bin"
		if strings.Contains(container.Image, "/envcheck-installer:") {
			paths = append(paths, "/usr/local/bin", i.bin)
		} else {
			searchPath = i.venv + "/bin:" + searchPath
		}
		for _, mount := range container.VolumeMounts {
			if volumes[mount.Name] == "" {
				volumes[mount.Name] = t.TempDir()
			}
			paths = append(paths, mount.MountPath, volumes[mount.Name])
		}
		var args []string
		for _, word := range container.Command {
			args = append(args, strings.NewReplacer(paths...).Replace(word))
		}
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Env = append([]string{"PATH=" + searchPath, "KUBERNETES_SERVICE_HOST=192.0.2.1"}, vars...)
		for _, variable := range container.Env {
			if variable.ValueFrom.FieldRef.FieldPath == "spec.nodeName" {
				variable.Value = node
			}
			cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
		}
		if log, code = scene.Run(t, cmd); code != 0 {
			break
		}
	}
	return log, scene.Read(t, messageFile), code
}

func TestGate(t *testing.T) {
	built := images{scene.Bin(t), scene.Venv(t)}
	current := scene.Node(t, "535.104.05", "12.2")
	for name, c := range map[string]struct {
		vars   []string
		code   int
		reason string
	}{
		"a healthy node":  {current, 0, ""},
		"an old driver":   {scene.Node(t, "470.82.01", "11.4"), 1, "error[driver-cuda]"},
		"a broken driver": {append([]string{"FAKE_FAULT=mismatch"}, current...), 1, "error[driver-state]"},
		"no visible GPU":  {append([]string{"CUDA_VISIBLE_DEVICES="}, current...), 1, "error[gpu-visible]"},
	} {
		t.Run(name, func(t *testing.T) {
			log, message, code := built.runInit(t, "train.yaml", "gpu-1", c.vars...)
			scene.Expect(t, log, code, c.code, "2.4.0")
			if first, _, _ := strings.Cut(message, ":"); first != c.reason {
				t.Errorf("the termination message is %q, want it to begin with %q", message, c.reason)
			}
		})
	}
}

func TestGateKeepsTheStartOfALongReason(t *testing.T) {
	wordy := images{t.TempDir(), scene.Venv(t)}
	scene.Write(t, wordy.bin+"/envcheck", "#!/bin/sh\nseq 2000; echo 'error[first]'; seq 5000; exit 1\n")
	_, message, code := wordy.runInit(t, "train.yaml", "gpu-1")
	if code != 1 || len(message) != 4096 || !strings.HasPrefix(message, "error[first]") {
		t.Errorf("got exit %d and %d bytes: %.40q", code, len(message), message)
	}
}
