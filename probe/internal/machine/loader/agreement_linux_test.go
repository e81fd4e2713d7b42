package loader

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
)

var chains = flag.Int("chains", 8, "how many random sets of libraries to compare with the real loader")

// opener calls dlopen on each argument, whose first two letters are its flags, and then lists what is loaded.
const opener = `#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
static int show(struct dl_phdr_info *info, size_t size, void *data) { printf("loaded %s\n", info->dlpi_name); return 0; }
int main(int argc, char **argv) {
	for (int i = 1; i < argc; i++) {
		int mode = (argv[i][0] == 'g' ? RTLD_GLOBAL : RTLD_LOCAL) | (argv[i][1] == 'l' ? RTLD_LAZY : RTLD_NOW);
		printf("result %s\n", dlopen(argv[i] + 2, mode) ? "ok" : dlerror());
	}
	return dl_iterate_phdr(show, 0);
}`

const chainLength = 5

// chain is a random set of libraries, each with copies in several folders.
type chain struct {
	*rand.Rand
	t    *testing.T
	root string
}

func (c chain) oneIn(n int) bool              { return c.IntN(n) == 0 }
func (c chain) pick(choices ...string) string { return choices[c.IntN(len(choices))] }

func (c chain) searchPath(prefixes ...string) string {
	var folders []string
	for _, i := range c.Perm(3)[:1+c.IntN(3)] {
		folders = append(folders, fmt.Sprintf("%s/d%d", c.pick(prefixes...), i))
	}
	return strings.Join(folders, ":")
}

func (c chain) pathFlags() []string {
	if c.oneIn(4) {
		return nil
	}
	return []string{c.pick("-Wl,--enable-new-dtags", "-Wl,--disable-new-dtags"), "-Wl,-rpath," + c.searchPath(c.root, "$ORIGIN/..", "${ORIGIN}/..")}
}

func soname(i int) string { return fmt.Sprintf("lib%d.so", i) }

// build makes one copy of a library. The copy in the folder link is complete, and is what others are linked against.
func (c chain) build(folder string, i int, versioned bool) {
	var source string
	flags := []string{"-Wl,--hash-style=" + c.pick("gnu", "gnu", "sysv"), "-Wl,-z," + c.pick("lazy", "lazy", "now")}
	complete := folder == "link"
	if complete || !c.oneIn(6) {
		source += fmt.Sprintf("int call%d(void) { return 0; }\n", i)
	}
	if complete || !c.oneIn(8) {
		source += fmt.Sprintf("int data%d = 1;\n", i)
	}
	if versioned {
		script, version := filepath.Join(c.root, "versions"), "NEW"
		if !complete && c.oneIn(6) {
			version = "OLD"
		}
		write(c.t, script, version+" { global: *; };")
		flags = append(flags, "-Wl,--version-script="+script)
	}
	for j := i + 1; j < chainLength && !complete; j++ {
		linked := c.oneIn(2)
		if linked {
			flags = append(flags, filepath.Join(c.root, "link", soname(j)))
		}
		if linked || c.oneIn(6) {
			weak := c.pick("", "", "", "__attribute__((weak))")
			source += fmt.Sprintf(c.pick("%s int call%[2]d(void); int use%[3]d_%[2]d(void) { return call%[2]d(); }\n",
				"%s extern int data%[2]d; int use%[3]d_%[2]d(void) { return data%[2]d; }\n"), weak, j, i)
		}
	}
	output := filepath.Join(c.root, folder, soname(i))
	library(c.t, output, source+fmt.Sprintf("int own%d;", i), append(flags, c.pathFlags()...)...)
	switch content, _ := os.ReadFile(output); {
	case complete:
	case c.oneIn(12):
		content[4] = 1 // 32 bits
		write(c.t, output, string(content))
	case c.oneIn(25):
		write(c.t, output, strings.Repeat("not a library\n", 9))
	}
}

func realKind(message string) string {
	for text, kind := range map[string]env.LoadFaultKind{
		"cannot open shared object": env.MissingLibrary, "wrong ELF class": env.MissingLibrary, "undefined symbol": env.MissingSymbol,
		"not found (required by": env.MissingVersion, "invalid ELF header": env.DamagedLibrary,
	} {
		if strings.Contains(message, text) {
			return string(kind)
		}
	}
	return message
}

// compare runs one random series of dlopen calls through the real loader and through the model.
func (c chain) compare(program string, outcomes map[string]int) {
	h := host.Local()
	h.Vars = map[string]string{"LD_LIBRARY_PATH": c.pick("", c.searchPath(c.root))}
	if c.oneIn(5) {
		h.Vars["LD_PRELOAD"] = filepath.Join(c.root, "link", soname(c.IntN(chainLength)))
	}
	d := newFiles(h)
	defer d.close()
	p, fault := start(d, program)
	if p == nil {
		c.t.Skipf("needs glibc: %v", fault)
	}
	var got, want, args []string
	for range 3 {
		name := c.pick("", c.root+"/d0/", c.root+"/d1/", c.root+"/alias/") + soname(c.IntN(chainLength))
		flags := c.pick("g", "-") + c.pick("l", "-")
		outcome := "ok"
		if _, fault := p.dlopen(name, p.main, mode{Global: flags[0] == 'g', Lazy: flags[1] == 'l'}); fault != nil {
			outcome = string(fault.Kind)
		}
		outcomes[outcome]++
		args, got = append(args, flags+name), append(got, outcome)
	}
	note := func(list []string, name string) []string {
		if resolved, _ := filepath.EvalSymlinks(name); strings.HasPrefix(resolved, c.root) && resolved != program {
			return append(list, resolved)
		}
		return list
	}
	for _, o := range p.objects {
		got = note(got, o.path)
	}
	helper := exec.CommandContext(c.t.Context(), program, args...)
	helper.Env = []string{"LD_LIBRARY_PATH=" + h.Vars["LD_LIBRARY_PATH"], "LD_PRELOAD=" + h.Vars["LD_PRELOAD"]}
	out, err := helper.Output()
	for line := range strings.SplitSeq(string(out), "\n") {
		if kind, rest, _ := strings.Cut(line, " "); kind == "result" {
			want = append(want, realKind(rest))
		} else {
			want = note(want, rest)
		}
	}
	if err != nil || !slices.Equal(got, want) {
		c.t.Fatalf("%v %v: %v\nmodel %v\nreal  %v\n%s", helper.Env, args, err, got, want, out)
	}
}

func TestAgreesWithTheRealLoader(t *testing.T) {
	outcomes := map[string]int{}
	for seed := range uint64(*chains) {
		root, _ := filepath.EvalSymlinks(t.TempDir())
		c := chain{rand.New(rand.NewPCG(seed, 0)), t, root}
		for i := chainLength - 1; i >= 0; i-- {
			versioned := c.oneIn(2)
			for _, folder := range []string{"link", "d0", "d1", "d2"} {
				if folder == "link" || !c.oneIn(3) {
					c.build(folder, i, versioned)
				}
			}
		}
		if err := os.Symlink("d0", root+"/alias"); err != nil {
			t.Fatal(err)
		}
		compile(t, root+"/bin/opener", opener, append(c.pathFlags(), "-ldl")...)
		for range 40 {
			c.compare(root+"/bin/opener", outcomes)
		}
	}
	if t.Log(outcomes); len(outcomes) < 5 {
		t.Error("the chains do not reach every outcome")
	}
}
