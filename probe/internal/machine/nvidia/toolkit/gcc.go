package toolkit

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/text"
)

// gcc returns the host compiler that nvcc would use, or nil if that is no gcc. nvcc is "" where there is none.
func (p prober) gcc(ctx context.Context, nvcc string) *env.Component {
	path := p.hostCompiler(nvcc)
	if path == "" || !isGCCName(filepath.Base(path)) {
		return nil
	}
	seen := p.gccFromFiles(p.resolve(path))
	if seen.version == "" && nvcc != "" { // without nvcc no rule needs it enough to wait
		seen = p.ask(ctx, path, gccBanner)
	}
	return seen.component(path)
}

func (p prober) hostCompiler(nvcc string) string {
	// torch passes CC as -ccbin, and of several -ccbin the last wins.
	chosen := cmp.Or(
		ccbin(p.Vars["NVCC_APPEND_FLAGS"]),
		compilerIn(p.Vars["CC"]),
		ccbin(p.Vars["NVCC_PREPEND_FLAGS"]),
		p.Vars["NVCC_CCBIN"],
	)
	switch {
	case filepath.IsAbs(chosen) && p.IsDir(chosen):
		return filepath.Join(chosen, "gcc")
	case filepath.IsAbs(chosen):
		return chosen
	case chosen != "":
		return p.LookPath(chosen)
	}
	if nvcc != "" {
		// nvcc puts its own folder first on PATH. Debian's is apart from /usr/bin, and has a gcc that nvcc accepts.
		own := filepath.Join(prefixOf(nvcc), "lib", "nvidia-cuda-toolkit", "bin")
		if !p.IsDir(own) {
			own = filepath.Dir(nvcc)
		}
		if path := filepath.Join(own, "gcc"); p.IsFile(path) {
			return path
		}
	}
	return p.LookPath("gcc")
}

// ccbin returns the host compiler that a string of nvcc flags names last, or "".
func ccbin(flags string) string {
	var chosen string
	words := strings.Fields(strings.ReplaceAll(flags, "=", " "))
	for i := 1; i < len(words); i++ {
		if words[i-1] == "-ccbin" || words[i-1] == "--compiler-bindir" {
			chosen = strings.Trim(words[i], `"'`)
		}
	}
	return chosen
}

// compilerIn returns the compiler in a command such as "ccache gcc -pthread".
func compilerIn(command string) string {
	words := strings.Fields(command)
	if i := slices.IndexFunc(words, func(word string) bool { return isGCCName(filepath.Base(word)) }); i >= 0 {
		return words[i]
	}
	if len(words) > 0 {
		return words[0]
	}
	return ""
}

// isGCCName accepts gcc, g++-12, x86_64-conda-linux-gnu-cc and the like.
func isGCCName(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "-"), func(part string) bool {
		return slices.Contains([]string{"gcc", "g++", "cc", "c++"}, part)
	})
}

// gccFromFiles reads the version from the driver's name and from lib/gcc/TARGET/VERSION beside it.
func (p prober) gccFromFiles(driver string) sighting {
	name := filepath.Base(driver)
	if !isGCCName(name) { // ccache, or clang behind cc
		return sighting{}
	}
	if version := text.NumbersAfter(name[strings.LastIndex(name, "-")+1:], ""); version != "" {
		return inFile(version, driver)
	}
	if head, _ := p.ReadHead(driver, 2); len(head) == 0 || string(head) == "#!" { // a script may start any gcc
		return sighting{}
	}
	var found sighting
	root := filepath.Join(prefixOf(driver), "lib", "gcc")
	for _, target := range p.list(root) {
		for _, entry := range p.list(filepath.Join(root, target.Name())) {
			version := text.NumbersAfter(entry.Name(), "")
			if version == "" || !entry.IsDir() {
				continue
			}
			if found.version != "" && found.version != version {
				return sighting{}
			}
			found = inFile(version, filepath.Join(root, target.Name(), entry.Name()))
		}
	}
	return found
}

// gccBanner parses "gcc (VENDOR) VERSION …". On macOS, gcc is clang and prints no such copyright.
func gccBanner(output string) string {
	if !strings.Contains(output, "Free Software Foundation") {
		return ""
	}
	return text.NumbersAfter(output, ") ")
}
