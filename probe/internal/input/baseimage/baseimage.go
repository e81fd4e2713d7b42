// Package baseimage says what a well-known container image brings, from its name alone.
package baseimage

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"envcheck/internal/dataset"
	"envcheck/probe/env"
	"envcheck/probe/internal/pkgspec"
)

const maxReference = 512

// Base is an image as the start of a build.
type Base struct {
	Facts env.Environment
	// SystemPython is the version that the system's package manager installs as python3.
	SystemPython string
	// Variables holds those of the image's variables that its name settles.
	Variables map[string]string
}

type row map[string]string

type family struct {
	Pattern string
	Rows    []row
	pattern *regexp.Regexp
}

type catalogue struct {
	Image   []family
	Systems []row
}

var load = sync.OnceValue(func() catalogue {
	var c catalogue
	dataset.Decode("probe/images.toml", &c)
	for i := range c.Image {
		c.Image[i].pattern = regexp.MustCompile(`(?:^|/)(?:` + c.Image[i].Pattern + `)$`)
	}
	return c
})

// Lookup returns the image of this name, under any registry. It reports false for one that is not known.
func Lookup(ref string, origin env.Origin) (Base, bool) {
	ref, _, _ = strings.Cut(ref, "@")
	if len(ref) > maxReference {
		return Base{}, false
	}
	for _, f := range load().Image {
		groups := f.pattern.FindStringSubmatch(ref)
		if groups == nil {
			continue
		}
		v := values{origin: origin, known: row{}, unverified: map[string]bool{}}
		for i, name := range f.pattern.SubexpNames() {
			v.known[name] = cmp.Or(v.known[name], groups[i])
		}
		v.apply(f.Rows)
		v.apply(load().Systems)
		return v.base(), true
	}
	return Base{}, false
}

// values is what the tag and the rows have said so far.
type values struct {
	origin     env.Origin
	known      row
	unverified map[string]bool
}

func (v values) apply(rows []row) {
	for _, r := range rows {
		if slices.ContainsFunc(strings.Fields(r["if"]), v.fails) {
			continue
		}
		before := maps.Clone(v.known)
		for key, value := range r {
			v.known[key] = os.Expand(value, func(name string) string { return before[name] })
			v.unverified[key] = slices.Contains(strings.Fields(r["unverified"]), key)
		}
	}
}

// fails tests key=a|b, where a version also stands for its patches.
func (v values) fails(condition string) bool {
	key, wanted, _ := strings.Cut(condition, "=")
	return !slices.ContainsFunc(strings.Split(wanted, "|"), func(w string) bool {
		return strings.HasPrefix(v.known[key]+".", w+".")
	})
}

func (v values) originOf(key string) env.Origin {
	if v.unverified[key] {
		return env.Origin{Source: v.origin.Source, Basis: env.Mentioned}
	}
	return v.origin
}

func (v values) component(key string) *env.Component {
	if v.known[key] == "" {
		return nil
	}
	return &env.Component{Version: v.known[key], Origin: v.originOf(key)}
}

func (v values) base() Base {
	b := Base{SystemPython: v.known["system_python"], Variables: map[string]string{}}
	b.Facts.CuDNN, b.Facts.Python = v.component("cudnn"), v.component("python")
	if toolkit := v.known["toolkit"]; toolkit != "" {
		b.Facts.Toolkit = &env.Toolkit{Version: toolkit, RuntimeOnly: v.known["nvcc"] == "no", Origin: v.originOf("toolkit")}
	}
	if r, err := pkgspec.Parse(v.known["framework"]); err == nil {
		r.Origin, r.CUDA, r.FromSource = v.originOf("framework"), v.known["built_for"], v.known["installer"] == "source"
		r.MinCapability = v.known["min_capability"]
		if !r.FromSource {
			r.Installer, r.Channel = env.Installer(v.known["installer"]), v.known["channel"]
		}
		b.Facts.Packages = append(b.Facts.Packages, r.Package)
	}
	for name := range strings.FieldsSeq(v.known["companions"]) {
		b.Facts.Packages = append(b.Facts.Packages, env.Package{Name: name, Origin: env.Origin{Source: v.origin.Source, Basis: env.Mentioned}})
	}
	for pair := range strings.FieldsSeq(v.known["variables"]) {
		name, value, _ := strings.Cut(pair, "=")
		b.Variables[name] = value
	}
	return b
}
