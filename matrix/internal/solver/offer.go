package solver

import (
	"cmp"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

// offer is one build that an installer can be asked for. All its words come from the matrix, and none from the input.
type offer struct {
	spec *tables.Package
	tables.Artifact
	row tables.Install
}

func (o offer) installer() env.Installer {
	if o.Channel == tables.Wheel {
		return env.Pip
	}
	return env.Conda
}

func (o offer) build() resolve.Build { return resolve.Build{Artifact: o.Artifact} }

const soleIndexOption = "--index-url"

// soleIndex returns the index that takes PyPI's place, or "". A wheel with no tag can be asked for in no other way.
func (o offer) soleIndex() string {
	if !o.row.Options.Has(soleIndexOption) {
		return ""
	}
	options := o.words(o.row.Options, "")
	return options[min(slices.Index(options, soleIndexOption)+1, len(options)-1)]
}

// offersOf returns the GPU builds of one release that are known to exist, and can be asked for.
func (s *search) offersOf(spec *tables.Package, release string) []offer {
	var offers []offer
	for _, artifact := range s.start.Artifacts(spec, release) {
		if artifact.CUDA == env.CPU || artifact.Unverified.Has("cuda") || artifact.Unverified.Has("cubins") {
			continue
		}
		if row := s.installRow(spec, artifact); row.Specs != "" {
			offers = append(offers, offer{spec, artifact, row})
		}
	}
	return offers
}

// installRow falls back on what needs no row: a wheel that PyPI serves, under a name of its own or the package's.
func (s *search) installRow(spec *tables.Package, artifact tables.Artifact) tables.Install {
	if row := spec.InstallOf(artifact, s.start.Target); row != nil {
		return *row
	}
	name := ""
	for variant, cuda := range spec.Variants {
		if cuda == artifact.CUDA && (name == "" || variant < name) {
			name = variant
		}
	}
	if name == "" && artifact.PyPI {
		name = spec.Name
	}
	if name == "" || artifact.Channel != tables.Wheel {
		return tables.Install{}
	}
	return tables.Install{Specs: tables.Words(name + "=={version}")}
}

// plainOffer asks for a release under the name and with the installer that a package has now.
// The name is one of the matrix's, or the package would not have been resolved.
func plainOffer(p *resolve.Package, release string) offer {
	if !p.IsConda() {
		return newOffer(p.Spec, tables.Wheel, release, p.Fact.Name+"=={version}")
	}
	if release == "" {
		return newOffer(p.Spec, cmp.Or(p.Channel, anyConda), "", p.Fact.Name)
	}
	// A channel may lack a library's last patch release.
	if p.Spec.Role == tables.Library {
		release = version.Minor(release)
	}
	return newOffer(p.Spec, cmp.Or(p.Channel, anyConda), release, p.Fact.Name+"={version}")
}

// anyConda is the channel of what the environment's own channels serve.
const anyConda = "conda"

func newOffer(spec *tables.Package, channel, release, specs string) offer {
	return offer{spec, tables.Artifact{Version: release, Channel: channel}, tables.Install{Specs: tables.Words(specs)}}
}

// words fills in one of the row's templates.
func (o offer) words(template tables.Words, python string) []string {
	release := o.Version
	// To pip, 2.15 is 2.15.0 alone.
	if o.installer() == env.Pip && version.IsNumber(release) && len(version.Fields(release)) < 3 {
		release += ".*"
	}
	return strings.Fields(strings.NewReplacer(
		"{version}", release, "{cuda}", o.CUDA, "{digits}", strings.ReplaceAll(o.CUDA, ".", ""), "{python}", wheelTags(python),
	).Replace(string(template)))
}

// wheelTags returns the interpreter and ABI parts of a wheel's name. Only wheels from before 2020 are named by URL.
func wheelTags(python string) string {
	tag := "cp" + strings.ReplaceAll(version.Minor(python), ".", "")
	if version.Major(python) == "2" {
		return tag + "-" + tag + "mu"
	}
	return tag + "-" + tag + "m"
}

// facts returns what a listing would show once the offer is installed, read from the very words of its command.
func (s *search) facts(o offer, python string) []env.Package {
	var facts []env.Package
	for _, word := range slices.Concat(o.words(o.row.Specs, python), o.words(o.row.Implies, python)) {
		fact := parseSpec(word, o)
		if index := o.soleIndex(); index != "" {
			fact.Indexes, fact.SoleIndex = []string{index}, true
		}
		if spec := s.start.Tables.Package(fact.Name); spec != nil && spec.Variants[fact.Name] == "" {
			fact.Name = spec.Name
		}
		facts = append(facts, fact)
	}
	return facts
}

func parseSpec(word string, o offer) env.Package {
	fact := env.Package{Installer: o.installer(), Origin: planned}
	if strings.HasSuffix(word, ".whl") {
		fact.Name, fact.Version, fact.Indexes = o.spec.Name, o.Version, []string{word}
		return fact
	}
	end := strings.IndexAny(word+"=", "=<>")
	name, extra, _ := strings.Cut(strings.TrimSuffix(word[:end], "]"), "[")
	fact.Name, fact.Extras = name, strings.Fields(extra)
	switch rest := word[end:]; {
	case rest == "":
		fact.Basis = env.Installed // some one release, of the installer's choosing
	case rest[0] != '=':
		fact.Range = rest
	case fact.Installer == env.Pip:
		fact.Version, fact.Local, _ = strings.Cut(strings.TrimSuffix(rest[2:], ".*"), "+")
	default:
		fact.Version, fact.Build, _ = strings.Cut(rest[1:], "=")
		fact.Build = strings.Trim(fact.Build, "*")
	}
	if fact.Installer == env.Conda {
		fact.Channel = o.Channel
	}
	return fact
}

// nearestFirst returns a package's releases by their distance from one version, the newer of two first.
// With no version, that is newest first.
func nearestFirst(spec *tables.Package, from string) []string {
	releases := spec.Releases.List()
	slices.Reverse(releases)
	distance := distances(spec, from)
	slices.SortStableFunc(releases, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return releases
}

// distances counts the steps from a version to each release.
func distances(spec *tables.Package, from string) map[string]int {
	releases := spec.Releases.List()
	at := slices.IndexFunc(releases, func(release string) bool {
		return version.Order(release, from) >= 0 || len(version.Fields(release)) < 3 && version.Same(release, from)
	})
	if at < 0 || from == "" {
		at = len(releases) - 1
	}
	distance := make(map[string]int, len(releases))
	for i, release := range releases {
		distance[release] = max(i-at, at-i)
	}
	return distance
}
