package script

import (
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/manifest"
	"envcheck/probe/internal/pkgspec"
)

func (c *command) conda(args []word) {
	if len(args) > 0 && args[0].text == "run" {
		flags, rest := afterFlags(args[1:], installers().CondaFlags...)
		c.selectPrefix(flags)
		c.run(rest)
		return
	}
	o := parseOptions(args, installers().CondaFlags...)
	if o.has("--dry-run", "--help", "-h") {
		return
	}
	c.selectPrefix(o)
	verb := o.verb()
	if verb == "env" {
		if verb = o.verb(); verb != "create" && verb != "update" {
			return
		}
		if !o.has("-f", "--file") {
			o.flags = append(o.flags, flag{"-f", args[0].with("environment.yml")})
		}
	}
	switch verb {
	case "activate":
		c.activate(o.verb())
	case "deactivate":
		c.active = ""
	case "config":
		if o.verb() == "channels" && !o.has("--append", "--remove") {
			c.channel = o.verb()
		}
	case "remove", "uninstall":
		for _, name := range o.rest {
			c.uninstall(name.text)
		}
	case "create":
		c.createCondaPrefix(o)
		c.condaInstall(o, false)
	case "install":
		c.condaInstall(o, o.has("--force-reinstall"))
	case "update", "upgrade":
		c.condaInstall(o, !o.has("-f", "--file"))
	}
}

// unnamed is the prefix made from a file that has the name in it. The first new name to be used is taken to be that one.
const unnamed = "the environment file's"

func (c *command) activate(folder string) {
	c.active = c.claim(prefixName(folder))
}

func (c *command) claim(name string) string {
	if p := c.prefixes[unnamed]; p != nil && name != "" && c.prefixes[name] == nil {
		c.prefixes[name] = p
		delete(c.prefixes, unnamed)
	}
	return name
}

func (c *command) selectPrefix(o options) {
	for _, w := range o.values("-n", "--name", "-p", "--prefix") {
		c.target = c.claim(prefixName(w.text))
	}
}

func (c *command) createCondaPrefix(o options) {
	if !o.has("-n", "--name", "-p", "--prefix") {
		c.target = unnamed
	}
	delete(c.prefixes, c.target)
	for _, w := range o.values("--clone") {
		c.prefixes[c.target] = c.prefix(prefixName(w.text)).clone()
		c.Spend(len(c.prefixes[c.target].packages))
	}
	if c.active == "" && c.current() == "" {
		c.active = c.target // made to be used, though often activated in ways that cannot be seen
	}
}

func (c *command) condaInstall(o options, replace bool) {
	c.installed = true
	if target := c.prefix(c.target); !target.conda {
		if target.conda = true; target.python != nil && target.watched() == 0 {
			target.python = nil // it was the system's
		}
	}
	var channels []string
	for _, w := range append(o.values("-c", "--channel"), word{text: c.channel}) {
		if channel, _ := pkgspec.Channel(w.text); channel != "" && w.known() && len(channels) < maxIndexes {
			channels = append(channels, channel)
		}
	}
	adjust := func(p *env.Package) {
		if p.Installer != env.Pip {
			p.Installer = env.Conda
			manifest.AssignChannels([]*env.Package{p}, channels)
		}
	}
	for _, file := range o.values("-f", "--file") {
		c.installList(file, adjust, replace)
	}
	var packages []*env.Package
	for _, w := range o.rest {
		r, err := pkgspec.CondaMatch(w.text)
		p, ok := r.Package, true
		if p.Origin = c.origin(w); err != nil || !w.known() {
			p, ok = c.unreadablePackage(w, w.text[strings.LastIndex(w.text, ":")+1:])
		}
		if ok {
			p.Installer, packages = env.Conda, append(packages, &p)
		}
	}
	manifest.AssignChannels(packages, channels)
	for _, p := range packages {
		c.install(*p, replace || p.Basis == env.Mentioned && c.doubt == 0)
	}
}
