package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"envcheck/internal/version"
	"envcheck/test/internal/trial"
)

// recipe holds the specs of each base, and for each job the packages that a mix may change.
type recipe struct{ Bases, Jobs map[string]string }

func readRecipe(set string) (r recipe, err error) {
	path := filepath.Join(set, "recipe.toml")
	if _, err := toml.DecodeFile(path, &r); err != nil {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	if len(r.Bases) == 0 || len(r.Jobs) == 0 {
		return r, fmt.Errorf("%s needs [bases] and [jobs]", path)
	}
	for job, packages := range r.Jobs {
		if strings.TrimSpace(packages) == "" {
			return r, fmt.Errorf("%s: %s has no package to change", path, job)
		}
	}
	return r, nil
}

// base is an installed environment in which every job runs.
type base struct {
	name, prefix string
	// python is as in "3.11", and site is the folder of packages below the prefix.
	python, site string
	records      map[string]record
	releases     map[string][]record
}

func (o *options) script(job string) []string {
	return []string{filepath.Join(o.set, "jobs", job+".py")}
}

func (o *options) openBase(r recipe, name, prefix string) (*base, error) {
	records, err := installed(prefix)
	if err != nil {
		return nil, err
	}
	parts := strings.Split(records["python"].Version, ".")
	if len(parts) < 2 {
		return nil, fmt.Errorf("base %s has no Python", name)
	}
	b := &base{name: name, prefix: prefix, python: parts[0] + "." + parts[1], records: records, releases: map[string][]record{}}
	b.site = "lib/python" + b.python + "/site-packages"
	for job, packages := range r.Jobs {
		for pkg := range strings.FieldsSeq(packages) {
			if len(records[pkg].Files) == 0 {
				return nil, fmt.Errorf("%s may change %s, which has no file in base %s", job, pkg, name)
			}
		}
		err := o.inEmptyHome(question{name: job + " in base " + name, prefix: prefix, args: o.script(job)}, func(t trial.Trial) error {
			did, err := t.Python()
			if did.Failed || did.Stopped {
				return fmt.Errorf("it does not run even with nothing changed: %q", did.Exception())
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return b, nil
}

// roll draws mixes, builds them and scores them.
func (o *options) roll(r recipe, prefixes map[string]string, total *tally) error {
	var bases []*base
	for _, name := range slices.Sorted(maps.Keys(prefixes)) {
		b, err := o.openBase(r, name, prefixes[name])
		if err != nil {
			return err
		}
		bases = append(bases, b)
	}
	dice, jobs := rand.New(rand.NewPCG(o.seed, 0)), slices.Sorted(maps.Keys(r.Jobs))
	var questions []question
	for n := 0; len(questions) < o.mixes; n++ {
		b, job := bases[dice.IntN(len(bases))], jobs[dice.IntN(len(jobs))]
		venv := filepath.Join(o.store, "mixes", fmt.Sprintf("%d-%d", o.seed, n))
		changes, err := o.draw(b, strings.Fields(r.Jobs[job]), venv, dice)
		if err == nil {
			questions = append(questions, question{name: job + " in " + b.name + " with " + changes, prefix: venv, args: o.script(job), temporary: true})
			continue
		}
		// A channel lists some releases whose dependencies it lacks, and micromamba refuses those even with --no-deps.
		if failures := n - len(questions); failures > 3+o.mixes/4 {
			return fmt.Errorf("too many mixes cannot be built: %w", err)
		}
		fmt.Fprintln(os.Stderr, "drawing again:", err)
	}
	return o.score(fmt.Sprint("mixes of seed ", o.seed), questions, total)
}

// draw builds a venv with one or two of the named packages changed, and says how.
func (o *options) draw(b *base, names []string, venv string, dice *rand.Rand) (string, error) {
	dice.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	names = names[:min(len(names), 1+dice.IntN(3)/2)]
	var changes, others []string
	for _, name := range names {
		if dice.IntN(12) == 0 {
			changes = append(changes, "no "+name)
			continue
		}
		if b.releases[name] == nil {
			var err error
			if b.releases[name], err = releases(name, b.python); err != nil {
				return "", err
			}
		}
		other := near(b.releases[name], b.records[name].Version, dice)
		site, err := o.installAlone(other, b.site)
		if err != nil {
			return "", err
		}
		changes, others = append(changes, name+"="+other.Version), append(others, site)
	}
	return strings.Join(changes, " and "), b.mix(venv, names, others)
}

// near draws a release, but none far older than the present one, since that fails in dull ways.
func near(all []record, present string, dice *rand.Rand) record {
	at, _ := slices.BinarySearchFunc(all, present, func(r record, v string) int { return version.ComparePEP440(r.Version, v) })
	all = all[max(0, at-max(3, len(all)/3)):]
	return all[dice.IntN(len(all))]
}

// installAlone returns a folder that holds one package's modules.
func (o *options) installAlone(r record, site string) (string, error) {
	prefix, err := o.install("parts/"+r.Name, "--no-deps "+r.Name+"=="+r.Version+"="+r.Build)
	if err != nil {
		return "", err
	}
	for _, folder := range []string{site, "site-packages"} {
		if _, err := os.Stat(filepath.Join(prefix, folder)); err == nil {
			return filepath.Join(prefix, folder), nil
		}
	}
	return prefix, nil // where micromamba puts a noarch package that has no Python beside it
}

// mix makes a venv of the base without the removed packages, and with what the other folders hold.
func (b *base) mix(venv string, removed, others []string) error {
	if err := os.RemoveAll(venv); err != nil {
		return err
	}
	if out, err := exec.Command(filepath.Join(b.prefix, "bin", "python"), "-m", "venv", "--without-pip", venv).CombinedOutput(); err != nil {
		return fmt.Errorf("making a venv: %w\n%s", err, out)
	}
	v := overlay{base: filepath.Join(b.prefix, b.site), others: others, removed: map[string]bool{}, kept: map[string]bool{}}
	for name, r := range b.records {
		for _, file := range r.Files {
			if inside, ok := strings.CutPrefix(file, b.site+"/"); ok {
				v.note(inside, slices.Contains(removed, name))
			}
		}
	}
	return v.link(filepath.Join(venv, b.site), ".")
}
