package solver

import (
	"path"
	"slices"
	"strings"

	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/matrix/internal/version"
	"envcheck/probe/env"
)

func (s *search) inConda() bool {
	return slices.ContainsFunc(s.start.Env.Packages, func(p env.Package) bool { return p.Installer == env.Conda })
}

func (s *search) usesUV() bool {
	return slices.ContainsFunc(s.start.Env.Packages, func(p env.Package) bool { return p.UV })
}

// commands returns the shell commands that make a draft's changes: what must go first, then conda, then pip.
func (s *search) commands(d draft) []string {
	commands := []string{}
	add := func(program []string, arguments ...string) {
		if len(arguments) > 0 {
			commands = append(commands, s.shellLine(slices.Concat(program, arguments)))
		}
	}
	newVenv := d.python != "" && !s.inConda()
	if newVenv {
		commands = append(commands, s.venvCommands(d.python)...)
	} else {
		add(s.pip("uninstall", false), s.leaving(d, env.Pip)...)
	}
	add(append(s.conda("remove"), "--force"), s.leaving(d, env.Conda)...)

	specs, options := s.arguments(d, env.Conda)
	if d.python != "" && !newVenv {
		specs = append([]string{"python=" + d.python}, specs...)
	}
	before := len(commands)
	add(s.conda("install"), append(specs, options...)...)
	if cuda := s.cudaOverride(d); cuda != "" && len(commands) > before {
		commands[before] = "CONDA_OVERRIDE_CUDA=" + cuda + " " + commands[before]
	}

	specs, options = s.arguments(d, env.Pip)
	// uv otherwise looks for each package in the first index alone.
	if s.usesUV() && slices.Contains(options, "--extra-index-url") {
		options = append(options, "--index-strategy", "unsafe-best-match")
	}
	add(s.pip("install", newVenv), append(specs, options...)...)
	return commands
}

func (s *search) arguments(d draft, installer env.Installer) (specs, options []string) {
	for _, o := range d.installs {
		if o.installer() != installer {
			continue
		}
		specs = append(specs, o.words(o.row.Specs, s.pythonFor(&d, o))...)
		// A companion comes from where its host does, even if that stays.
		own := o.words(o.row.Options, "")
		if row := s.hostRow(o); row != nil && !d.changes(s.start.Tables.Package(o.spec.Host)) {
			own = o.words(row.Options, "")
		}
		if !strings.Contains(strings.Join(options, " "), strings.Join(own, " ")) {
			options = append(options, own...)
		}
	}
	return specs, options
}

func (s *search) hostRow(o offer) *tables.Install {
	host := s.start.Package(o.spec.Host)
	if host == nil || !o.spec.FollowsHost || o.CUDA == "" {
		return nil
	}
	return host.Spec.InstallOf(tables.Artifact{Version: host.Version, Channel: o.Channel, CUDA: o.CUDA, Traits: tables.Traits{PyPI: o.PyPI}}, s.start.Target)
}

// leaving names the installed copies that an installer must take out, since installing the new ones would not.
func (s *search) leaving(d draft, installer env.Installer) []string {
	var names []string
	for _, p := range s.start.Packages {
		for _, old := range p.Copies {
			byConda := old.Installer == env.Conda
			name := old.Name
			if byConda && p.Spec.CondaName != "" && name == p.Spec.Name {
				name = p.Spec.CondaName
			}
			if byConda == (installer == env.Conda) && old.Basis != env.Declared && old.Basis != env.Flag && s.inTheWay(d, p, old) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (s *search) inTheWay(d draft, p *resolve.Package, old env.Package) bool {
	if slices.ContainsFunc(d.removals, func(gone *resolve.Package) bool { return gone.Spec == p.Spec }) {
		return true
	}
	for _, o := range d.installs {
		if o.installer() == env.Conda && o.spec.Role == tables.Framework && p.Spec.Selects && p.Spec.Variants[old.Name] != "" {
			return true // it would hold conda to the old build
		}
		for _, fact := range s.facts(o, "") {
			if s.start.Tables.Package(fact.Name) != p.Spec || old.Shadowed && old.Path != p.Fact.Path {
				continue
			}
			// To pip, any build of a version meets a pin with no tag.
			satisfied := fact.Installer == env.Pip && fact.Local == "" && o.CUDA != "" && p.CUDA != "" && version.Same(fact.Version, old.Version) && o.CUDA != p.CUDA
			otherInstaller := old.Installer != "" && (old.Installer == env.Conda) != (fact.Installer == env.Conda)
			return otherInstaller || fact.Installer == env.Pip && old.Name != fact.Name || satisfied
		}
	}
	return false
}

// interpreter returns the path of the checked Python where it is not the one on PATH, or "".
func (s *search) interpreter() string {
	if python := s.start.Env.Python; python != nil && python.Inactive {
		return python.Path
	}
	return ""
}

func (s *search) pip(verb string, inNewVenv bool) []string {
	words := []string{"pip", verb}
	python := s.interpreter()
	switch {
	case s.usesUV() && (python == "" || inNewVenv):
		return append([]string{"uv"}, words...)
	case s.usesUV():
		return []string{"uv", "pip", verb, "--python", python}
	case python != "" && !inNewVenv:
		words = append([]string{python, "-m"}, words...)
	}
	if verb == "uninstall" {
		words = append(words, "-y")
	}
	return words
}

func (s *search) conda(verb string) []string {
	python := strings.ReplaceAll(s.interpreter(), `\`, "/")
	if python == "" {
		return []string{"conda", verb}
	}
	return []string{"conda", verb, "--prefix", strings.TrimSuffix(path.Dir(python), "/bin")}
}

func (s *search) venvCommands(python string) []string {
	folder := ".venv-" + python
	create, activate := "python"+python+" -m venv "+folder, ". "+folder+"/bin/activate"
	if s.start.Target.OS == "windows" {
		create, activate = "py -"+python+" -m venv "+folder, folder+`\Scripts\activate`
	}
	if s.usesUV() {
		create = "uv venv --python " + python + " " + folder
	}
	return []string{create, activate}
}

// cudaOverride returns the CUDA to announce to conda, which on a machine without a driver refuses some channels' GPU builds.
func (s *search) cudaOverride(d draft) string {
	if s.start.Driver.Basis == env.Probed || s.start.Target.OS != "linux" {
		return ""
	}
	for _, o := range d.installs {
		if o.installer() == env.Conda && o.row.NeedsDriver {
			return o.CUDA
		}
	}
	return ""
}

func (s *search) shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word, s.start.Target.OS == "windows")
	}
	return strings.Join(quoted, " ")
}

// quote makes a word stay one word of text. Only a Python's path comes from the input.
func quote(word string, windows bool) string {
	special := func(r rune) bool {
		isPlain := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("-_./:=+", r)
		return !isPlain
	}
	home, rest := "", word
	if inHome, found := strings.CutPrefix(word, "~/"); found && !windows {
		home, rest = "~/", inHome
	}
	// A line break would end the command's line in a report.
	rest = strings.Map(func(r rune) rune { return max(r, ' ') }, rest)
	switch {
	case !strings.ContainsFunc(rest, special):
		return home + rest
	case windows: // cmd and PowerShell share no way to escape these
		return `"` + strings.NewReplacer(`"`, "?", "%", "?", "$", "?", "`", "?", "!", "?", "“", "?", "”", "?", "„", "?").Replace(rest) + `"`
	}
	return home + "'" + strings.ReplaceAll(rest, "'", `'\''`) + "'"
}
