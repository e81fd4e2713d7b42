package tooloutput

import (
	"cmp"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/pkgname"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/secrets"
	"envcheck/probe/internal/text"
)

const torch = "torch"

// addRow reads "[pip3] name==version", the older "[pip3] name (version)", or "[conda] name version build channel".
func (r *report) addRow(line string, i int) {
	tag, row, _ := strings.Cut(line, "]")
	words := append(strings.Fields(strings.NewReplacer("==", " ", "(", " ", ")", " ", ",", " ").Replace(row)), "", "", "", "")
	listed, isConda := pkgspec.Conda(words[0], words[1], words[2], words[3])
	switch {
	case !pkgspec.IsName(words[0]) || !version.IsListed(words[1]):
		if name := pkgname.Package(words[0]); pkgname.Watched(name) {
			r.Problems = append(r.Problems, env.Problem{Subject: name, Cause: "cannot read " + secrets.Excerpt(line), Source: r.observed(i).Source})
		}
	case tag != "[conda":
		r.pip = append(r.pip, r.seenByPip(words[0], words[1], i))
	case isConda:
		listed.Origin = r.origin(i, env.Installed)
		r.conda = append(r.conda, listed.Package)
	default:
		r.conda = append(r.conda, r.seenByPip(words[0], words[1], i))
	}
}

// addPackages makes one list of the imported torch, pip's list and conda's. Either list may be another environment's.
func (r *report) addPackages() {
	imported, hasTorch := r.importedTorch()
	isImported := func(p env.Package) bool { return sameInstall(imported, p) }
	isTorch := func(p env.Package) bool { return p.Name == torch }
	if imported.Version != "" {
		inPip, inConda := slices.ContainsFunc(r.pip, isImported), slices.ContainsFunc(r.conda, isImported)
		if !inConda && slices.ContainsFunc(r.conda, isTorch) {
			setAside(r.conda, imported)
		}
		if !inPip && (inConda || slices.ContainsFunc(r.pip, isTorch)) {
			setAside(r.pip, imported)
		}
	}
	if slices.ContainsFunc(r.conda, r.forOtherPython) {
		setAside(r.conda, imported)
	}
	// With a wheel of torch and no conda, what pip lists is what pip installed.
	if len(r.conda) == 0 && imported.Installer == env.Pip {
		for i := range r.pip {
			r.pip[i].Installer = env.Pip
		}
	}
	r.Packages = joinLists(r.pip, r.conda)
	if hasTorch {
		r.addImported(imported)
	}
	if release, _, _ := strings.Cut(firstWord(r.value(labelVLLM)), "@"); version.IsListed(release) {
		vllm := pkgspec.Pinned("vllm", release)
		vllm.Origin = r.observed(r.fields[labelVLLM])
		r.Packages = append(r.Packages, vllm)
	}
}

func (r *report) importedTorch() (env.Package, bool) {
	p := env.Package{Name: torch, Origin: r.observed(r.fields[labelBuild])}
	if release := firstWord(r.value(labelTorch)); version.IsListed(release) {
		p = pkgspec.Pinned(torch, release)
		p.Origin = r.observed(r.fields[labelTorch])
	}
	if strings.HasPrefix(p.Local, "cu") {
		p.Installer = env.Pip
	}
	cuda, rocm := text.NumbersAfter(r.value(labelBuild), ""), text.NumbersAfter(r.value(labelROCm), "")
	switch {
	case rocm != "":
		if !strings.Contains(p.Local, "rocm") {
			p.Local = "rocm" + version.First(rocm, 2)
		}
	case version.IsNumber(cuda):
		p.CUDA = version.Minor(cuda)
	case p.Version != "" && startsWithAny(r.raw(labelBuild), "None", "Could not collect") && !strings.Contains(p.Local, "rocm"):
		p.CUDA = env.CPU
	}
	switch firstWord(r.value(labelSees)) {
	case "True", "Yes":
		p.SeesGPU = new(true)
	case "False", "No":
		p.SeesGPU = new(false)
	}
	return p, p.Version != "" || p.CUDA != ""
}

// addImported folds the listed copy that was imported into what torch says of itself.
func (r *report) addImported(p env.Package) {
	at := slices.IndexFunc(r.Packages, func(listed env.Package) bool { return !listed.Shadowed && sameInstall(p, listed) })
	if at >= 0 {
		listed := r.Packages[at]
		p.Version, p.Local = cmp.Or(p.Version, listed.Version), cmp.Or(p.Local, listed.Local)
		p.Installer, p.Build, p.Channel, p.FromSource = cmp.Or(listed.Installer, p.Installer), listed.Build, listed.Channel, listed.FromSource
		r.Packages = slices.Delete(r.Packages, at, at+1)
	}
	r.Packages = slices.DeleteFunc(r.Packages, func(listed env.Package) bool { return listed.Shadowed && sameInstall(p, listed) })
	r.Packages = slices.Insert(r.Packages, 0, p)
}

// setAside marks a list that is probably another environment's. The imported torch outweighs a listed one anyway.
func setAside(list []env.Package, imported env.Package) {
	for i := range list {
		if list[i].Shadowed = true; list[i].Name != torch || imported.Version == "" {
			list[i].Basis = env.Mentioned
		}
	}
}

// joinLists drops pip's row for a package that conda lists too, since conda's row says more.
func joinLists(pip, conda []env.Package) []env.Package {
	const compared = 4 // real lists have two copies at most
	copies := map[string][]int{}
	for i, p := range conda {
		if len(copies[p.Name]) < compared {
			copies[p.Name] = append(copies[p.Name], i)
		}
	}
	var joined []env.Package
	for _, p := range pip {
		others := copies[p.Name]
		same := slices.IndexFunc(others, func(i int) bool { return sameInstall(p, conda[i]) })
		switch {
		case same >= 0 && (p.Shadowed || !conda[others[same]].Shadowed), p.Shadowed && p.Name != torch && len(others) > 0:
			continue
		case same >= 0:
			conda[others[same]].Name = ""
		case p.Name != torch:
			for _, i := range others {
				conda[i].Name = "" // pip has written over it, or it is another environment's
			}
		}
		joined = append(joined, p)
	}
	return slices.DeleteFunc(append(joined, conda...), func(p env.Package) bool { return p.Name == "" })
}

// sameInstall reports whether a listed row may describe p. Conda's records leave out suffixes such as .post2.
func sameInstall(p, listed env.Package) bool {
	switch {
	case p.Name != listed.Name, p.Version != "" && release(p.Version) != release(listed.Version):
		return false
	case listed.Build == "":
		return p.Local == listed.Local || p.Local == "" || listed.Local == "" || strings.HasPrefix(p.Local, "rocm")
	case startsWithAny(p.Local, "cu", "cpu"):
		return false
	case strings.Contains(listed.Build, "cpu"):
		return p.CUDA == "" || p.CUDA == env.CPU
	}
	built := strings.ReplaceAll(text.NumbersAfter(listed.Build, "cuda"), ".", "")
	return built == "" || strings.HasPrefix(built, strings.ReplaceAll(p.CUDA, ".", ""))
}

func release(version string) string {
	return strings.TrimSuffix(text.NumbersAfter(version, ""), ".0")
}

// forOtherPython compares the tag in a build string, py37 or py3.7, with the running Python. A bare py3 is for any.
func (r *report) forOtherPython(p env.Package) bool {
	tag := strings.ReplaceAll(text.NumbersAfter(p.Build, "py"), ".", "")
	if r.Python == nil || len(tag) < 2 || !strings.Contains(r.Python.Version, ".") || p.Name != torch && p.Name != "numpy" {
		return false
	}
	return tag != strings.ReplaceAll(version.Minor(r.Python.Version), ".", "")
}
