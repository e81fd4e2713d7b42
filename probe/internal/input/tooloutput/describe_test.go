package tooloutput

import (
	"fmt"
	"strings"
	"testing"

	"envcheck/probe/env"
	"envcheck/probe/internal/text"
)

// describe gives a line for each fragment: its format, its lines and its facts.
func describe(t testing.TB, raw string) string {
	clean, err := text.Clean([]byte(raw))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for _, f := range Find("in", clean) {
		fmt.Fprintf(&out, "%s %d-%d\n", f.Format, f.First, f.Last)
		for _, fact := range facts(f.Facts) {
			fmt.Fprintf(&out, "  %s\n", strings.Join(strings.Fields(fact), " "))
		}
	}
	return out.String()
}

func when(condition bool, word string) string {
	return map[bool]string{true: word}[condition]
}

func memory(m env.Memory) string {
	if m.FreeMiB == nil {
		return when(m.TotalMiB > 0, fmt.Sprintf("?/%d", m.TotalMiB))
	}
	return fmt.Sprintf("%d/%d", *m.FreeMiB, m.TotalMiB)
}

func facts(e env.Environment) (list []string) {
	add := func(words ...any) { list = append(list, fmt.Sprintln(words...)) }
	if p := e.Platform; p != nil {
		add("platform", p.OS, p.Arch, p.Libc, when(p.WSL, "WSL"))
	}
	if d := e.Driver; d != nil {
		add("driver", d.Version, d.CUDA, d.State)
	}
	for _, gpu := range e.GPUs {
		add("gpu", gpu.Index, gpu.Name, gpu.Capability, memory(gpu.Memory), when(gpu.MIG, "MIG"), when(!gpu.Visible, "hidden"))
		for _, slice := range gpu.Slices {
			add("slice", slice.Name, memory(slice.Memory))
		}
	}
	if e.Toolkit != nil {
		add("toolkit", e.Toolkit.Version)
	}
	for i, c := range []*env.Component{e.CuDNN, e.GCC, e.Python} {
		if c != nil {
			add([]string{"cudnn", "gcc", "python"}[i], c.Version, when(c.Basis == env.Mentioned, "mentioned"))
		}
	}
	for _, p := range e.Packages {
		sees := ""
		if p.SeesGPU != nil {
			sees = fmt.Sprint("sees=", *p.SeesGPU)
		}
		add(p.Name, p.Version+when(p.Local != "", "+"+p.Local), when(p.CUDA != "", "cuda="+p.CUDA), p.Installer, p.Build, p.Channel,
			sees, when(p.FromSource, "source"), when(p.Shadowed, "shadowed"), when(p.Basis != env.Installed, string(p.Basis)))
	}
	if e.Variables != nil {
		add(e.Variables)
	}
	for _, p := range e.Problems {
		add("problem", p.Source, p.Subject)
	}
	return list
}
