package probe

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/host/hosttest"
)

// slowFS calls pause before each call, and before each read of a file.
type slowFS struct {
	host.FS
	pause func(path string)
}

func (s slowFS) Stat(path string) (fs.FileInfo, error)      { s.pause(path); return s.FS.Stat(path) }
func (s slowFS) ReadDir(path string) ([]fs.DirEntry, error) { s.pause(path); return s.FS.ReadDir(path) }

func (s slowFS) Open(path string) (host.File, error) {
	file, err := s.FS.Open(path)
	return slowFile{file, func() { s.pause(path) }}, err
}

type slowFile struct {
	host.File
	pause func()
}

func (s slowFile) Read(p []byte) (int, error) { s.pause(); return s.File.Read(p) }

func TestTheDeadline(t *testing.T) {
	const site, modules = "/py/lib/python3.11/site-packages/", 300
	files := map[string]string{
		"/py/bin/python3.11": "", "/py/lib/python3.11/os.py": "", "/run.sh": "/py/bin/python3.11 /train.py\n",
		site + "torch-2.4.0.dist-info/METADATA": "Name: torch\nVersion: 2.4.0\n", site + "torch/__init__.py": "",
	}
	for i := range modules {
		files["/train.py"] += fmt.Sprintf("from part%d import name\n", i)
		files[fmt.Sprintf("%spart%d.py", site, i)] = "name = 1\n"
	}
	for _, c := range []struct {
		path  string
		pause time.Duration
		part  env.Part
		cause string
	}{
		{"/run.sh", time.Hour, env.PartAll, "/run.sh gave no answer within 2s"},
		{"METADATA", time.Hour, env.PartPackages, "gave no answer within 2s"},
		{"part7.py", time.Hour, env.PartImports, site + "part7.py gave no answer within 2s"},
		{"/part", 200 * time.Millisecond, env.PartImports, "took longer than 2s"},
		{"/part", time.Millisecond, "", ""},
	} {
		t.Run(fmt.Sprint(c.path, " ", c.pause), func(t *testing.T) {
			t.Parallel()
			h := hosttest.New(t, "", files)
			h.FS = slowFS{h.FS, func(path string) {
				if strings.Contains(path, c.path) {
					select {
					case <-time.After(c.pause):
					case <-t.Context().Done():
					}
				}
			}}
			o := MachineOptions{Command: "sh /run.sh", SkipDriver: true, Timeout: 2 * time.Second}
			if c.part == "" {
				o.Timeout = time.Hour
			}
			e, err := gather(t.Context(), h, o, o.deadline())
			if err != nil || len(e.ImportFaults) > 0 {
				t.Fatal(err, e.ImportFaults)
			}
			if c.part == "" {
				if len(e.Unread) > 0 || e.Job.Modules < modules {
					t.Errorf("in time: %v, %+v", e.Unread, e.Job)
				}
				return
			}
			if len(e.Unread) != 1 || e.Unread[0].Part != c.part || !strings.Contains(e.Unread[0].Cause, c.cause) || !slices.Contains(e.Job.Gaps, e.Unread[0].Cause) {
				t.Errorf("%s: %v, %+v", c.path, e.Unread, e.Job)
			}
		})
	}
}
