package python

import (
	"fmt"
	"strings"
	"testing"

	"envcheck/internal/version"
	"envcheck/probe/internal/host/hosttest"
)

type files = hosttest.Files

func install(prefix, release string) files {
	name := "python" + version.Minor(release)
	return files{
		prefix + "/bin/python":                        "-> " + name,
		prefix + "/bin/" + name:                       "binary",
		prefix + "/lib/" + name + "/os.py":            "",
		prefix + "/lib/" + name + "/site-packages/":   "",
		prefix + "/include/" + name + "/patchlevel.h": fmt.Sprintf("#define PY_VERSION \t%q\n", release),
	}
}

func TestLocate(t *testing.T) {
	const (
		base = " /opt/py/lib/python3.11/site-packages"
		user = " /home/.local/lib/python3.11/site-packages"
		own  = " /v/lib/python3.11/site-packages"
	)
	machine := []files{
		install("/opt/py", "3.11.7"), install("/pyenv/versions/3.9.2", "3.9.2"), install("/pyenv/versions/3.9.18", "3.9.18"),
		{
			user[1:] + "/": "", own[1:] + "/": "", "/v/lib64": "-> lib", "/v/bin/python": "-> /opt/py/bin/python",
			"/v/pyvenv.cfg":       "home = /opt/py/bin\ninclude-system-site-packages = false\nversion = 3.11.1\n",
			"/pyenv/shims/python": "#!/bin/sh", "/pyenv/version": "3.9.2\n",
		},
	}
	pyenv := func(version string) string {
		return fmt.Sprintf("%s /pyenv/versions/%[1]s /pyenv/versions/%[1]s/lib/python3.9/site-packages", version)
	}
	for _, c := range []struct {
		name, vars, target string
		files              files
		want               string // version, prefix, search path, problems
	}{
		{"no Python", "PATH=/bin", "", nil, ""},
		{"user site first", "PATH=/opt/py/bin", "", nil, "3.11.7 /opt/py" + user + base},
		{"user site off", "PYTHONNOUSERSITE=1", "/opt/py", nil, "3.11.7 /opt/py" + base},
		{"user base", "PYTHONUSERBASE=/v", "/opt/py", nil, "3.11.7 /opt/py" + own + base},
		{"by name", "PATH=/v/bin:/opt/py/bin", "python3.11", nil, "3.11.7 /opt/py" + user + base},
		{"venv on an upgraded Python", "PATH=/v/bin:/opt/py/bin", "", nil, "3.11.7 /v" + own},
		{"venv with system packages", "", "v", files{"/v/pyvenv.cfg": "\ufeffinclude-system-site-packages = True\r\n"}, "3.11.7 /v" + own + user + base},
		{"venv of copies", "", "/v", files{"/v/bin/python": "binary", "/v/pyvenv.cfg": "home = /opt/py/bin"}, "3.11.7 /v" + own + user + base},
		{"uv without headers", "", "/v", files{
			"/opt/py/include": "", "/v/pyvenv.cfg": "version_info = 3.11.3\ninclude-system-site-packages = false",
		}, "3.11.3 /v" + own},
		{"venv without its Python", "", "/v", files{"/opt/py": ""}, "3.11.1 /v" + own + " !the venv's interpreter is missing, or links to a Python that was removed"},
		{"venv on another release", "", "/v", files{"/v/bin/python": "-> /pyenv/versions/3.9.2/bin/python"}, "3.9.2 /v !the venv has no packages for Python 3.9, which it now starts"},
		{"a link into a venv is no venv", "PATH=/bin", "", files{"/bin/python3": "-> /v/bin/python"}, "3.11.7 /opt/py" + user + base},
		{"PYTHONHOME", "PYTHONHOME=/v", "/opt/py", nil, "3.11 /v" + user + own},
		{"PYTHONPATH and pth", "PYTHONPATH=/a:/gone:/a/", "/v", files{
			"/a/": "", "/b/": "", "/c/": "", own[1:] + "/x.pth": "# /c\nimport x\n../../../../b\r\n/a\n", own[1:] + "/.y.pth": "/c",
		}, "3.11.7 /v /a" + own + " /b"},
		{"pyenv global", "PATH=/pyenv/shims", "", nil, pyenv("3.9.2")},
		{"pyenv local and partial", "PATH=/pyenv/shims PYENV_DIR=/a/b", "", files{"/a/.python-version": "# pin\r\n3.9\r\n"}, pyenv("3.9.18")},
		{"pyenv system", "PATH=/pyenv/shims:/v/bin PYENV_VERSION=system:3.9", "", nil, "3.11.7 /v" + own},
		{"pyenv version missing", "PATH=/pyenv/shims:/v/bin PYENV_VERSION=3.1", "", nil, ` !pyenv selects the version "3.1", which is not installed`},
		{"wrapper", "PATH=/w/bin:/v/bin", "", files{"/w/bin/python": "#!/bin/sh"}, " !" + errWrapper.Error()},
		{"Debian with Python 2", "PATH=/usr/bin", "", files{
			"/usr/bin/python": "-> python2.7", "/usr/bin/python2.7": "", "/usr/lib/python2.7/os.py": "",
			"/usr/bin/python3": "-> python3.8", "/usr/bin/python3.8": "", "/usr/lib/python3.8/os.py": "",
			"/usr/lib/python3/dist-packages/": "", "/usr/local/lib/python3.8/dist-packages/": "", "/usr/lib/python3.8/site-packages/": "",
		}, "3.8 /usr /usr/local/lib/python3.8/dist-packages /usr/lib/python3/dist-packages"},
		{"Fedora", "", "/usr/bin/python3.9", files{
			"/usr/bin/python3.9": "", "/usr/lib64/python3.9/site-packages/": "", "/usr/lib/python3.9/site-packages/": "",
			"/usr/local/lib64/python3.9/site-packages/": "",
		}, "3.9 /usr /usr/local/lib64/python3.9/site-packages /usr/lib64/python3.9/site-packages /usr/lib/python3.9/site-packages"},
		{"free-threaded conda", "", "/c", files{
			"/c/bin/python": "-> python3.13", "/c/bin/python3.13": "", "/c/lib/python3.13/site-packages/": "",
			"/c/lib/python3.13t/os.py": "", "/c/lib/python3.13t/site-packages/": "", "/c/conda-meta/python-3.13.1-h0_cp313t.json": "",
		}, "3.13.1 /c /c/lib/python3.13t/site-packages"},
		{"Windows", "PATH=/w PATHEXT=.EXE APPDATA=/app", "", files{
			"/w/python.exe": "", "/w/python3.dll": "", "/w/python312.dll": "", "/w/Lib/site-packages/": "", "/app/Python/Python312/site-packages/": "",
		}, "3.12 /w /app/Python/Python312/site-packages /w/Lib/site-packages"},
		{"Windows venv", "", "/w", files{"/w/Scripts/python.exe": "", "/w/pyvenv.cfg": "version = 3.12.4", "/w/Lib/site-packages/": ""}, "3.12.4 /w /w/Lib/site-packages"},
		{"macOS framework", "", "/P.framework/3.12/bin/python3.12", files{
			"/P.framework/3.12/bin/python3.12": "", "/P.framework/3.12/lib/python3.12/os.py": "", "/home/Library/Python/3.12/lib/python/site-packages/": "",
		}, "3.12 /P.framework/3.12 /home/Library/Python/3.12/lib/python/site-packages"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := hosttest.New(t, "HOME=/home "+c.vars, append(machine, c.files)...)
			result, err := Probe(t.Context(), h, c.target)
			if err != nil {
				t.Fatal(err)
			}
			var got string
			if result.Python != nil {
				got = strings.Join(append([]string{result.Python.Version, result.Prefix}, result.SearchPath...), " ")
			}
			for _, problem := range result.Problems {
				got += " !" + problem.Cause
			}
			if got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestBadTarget(t *testing.T) {
	h := hosttest.New(t, "", install("/py", "3.11.7"), files{"/py/bin/ls": "", "/empty/": "", "/loop": "-> /loop"})
	for _, target := range []string{"/gone", "/py/bin/ls", "/empty", "/loop"} {
		if _, err := Probe(t.Context(), h, target); err == nil || !strings.Contains(err.Error(), target) {
			t.Errorf("%s: got %v, want an error that names it", target, err)
		}
	}
}
