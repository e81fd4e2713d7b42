// Command imports compares envcheck with Python in real environments. Run it with `make test-imports`.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

type options struct {
	envcheck, set, store      string
	prefixes                  []string
	sweeps                    bool
	mixes, workers, memoryMiB int
	seed                      uint64
	timeout                   time.Duration
}

func main() {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	var o options
	flag.StringVar(&o.envcheck, "envcheck", "bin/envcheck", "the binary to test")
	flag.StringVar(&o.set, "set", "test/imports/testdata", "a `folder` with recipe.toml and jobs/")
	flag.StringVar(&o.store, "store", filepath.Join(cache, "envcheck-imports"), "the `folder` in which environments are kept")
	flag.Func("prefix", "sweep the venv or conda environment at `path`, and install nothing (repeats)", func(path string) error {
		prefix, err := filepath.Abs(path)
		o.prefixes = append(o.prefixes, prefix)
		return err
	})
	flag.BoolVar(&o.sweeps, "sweep", true, "import every top-level module of each base")
	flag.IntVar(&o.mixes, "mixes", 40, "how many mixes to roll")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of the mixes")
	flag.IntVar(&o.workers, "workers", 2, "how many Pythons run at once")
	flag.IntVar(&o.memoryMiB, "memory", 8192, "the most data that a Python may hold, in `MiB`")
	flag.DurationVar(&o.timeout, "timeout", 2*time.Minute, "the longest that a Python may run")
	flag.Parse()
	if err := o.run(); err != nil {
		fmt.Fprintln(os.Stderr, "imports:", err)
		os.Exit(1)
	}
}

func (o *options) run() (err error) {
	if flag.NArg() > 0 {
		return fmt.Errorf("%q is no flag; name an environment with -prefix", flag.Arg(0))
	}
	if o.workers < 1 || o.memoryMiB < 1 || o.timeout <= 0 || o.mixes < 0 {
		return errors.New("-workers, -memory and -timeout must be above 0, and -mixes not below")
	}
	for _, path := range []*string{&o.envcheck, &o.set, &o.store} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	var total tally
	for _, prefix := range o.prefixes {
		if err := o.sweep(prefix, &total); err != nil {
			return err
		}
	}
	if len(o.prefixes) == 0 {
		if err := o.followRecipe(&total); err != nil {
			return err
		}
	}
	fmt.Println("in all:", total)
	return total.verdict()
}

func (o *options) followRecipe(total *tally) error {
	r, err := readRecipe(o.set)
	if err != nil {
		return err
	}
	bases := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(r.Bases)) {
		if bases[name], err = o.install(name, r.Bases[name]); err != nil {
			return err
		}
		if o.sweeps {
			if err := o.sweep(bases[name], total); err != nil {
				return err
			}
		}
	}
	if o.mixes == 0 {
		return nil
	}
	return o.roll(r, bases, total)
}
