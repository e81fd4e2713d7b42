package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"envcheck/test/internal/trial"
)

// question is a command line of Python's, in an environment.
type question struct {
	name, prefix string
	args         []string
	// temporary is set where the prefix is of no use once envcheck and Python agree.
	temporary bool
}

type tally struct{ run, falseErrors, fail, caught, stopped int }

func (t tally) String() string {
	return fmt.Sprintf("caught %d of %d that fail, false errors on %d of %d that run, %d met a cap", t.caught, t.fail, t.falseErrors, t.run, t.stopped)
}

// add counts an answer, and says what is wrong with it.
func (t *tally) add(did trial.Outcome, said trial.Prediction) (wrong string) {
	switch refused := len(said.Errors) > 0; {
	case did.Stopped:
		t.stopped++
		return "met a cap on time or memory"
	case did.Failed && refused:
		t.fail++
		t.caught++
	case did.Failed:
		t.fail++
		return fmt.Sprintf("missed %.300q", did.Exception())
	case refused:
		t.run++
		t.falseErrors++
		return fmt.Sprintf("FALSE ERROR %.300q", said.Errors)
	default:
		t.run++
	}
	return ""
}

func (t tally) verdict() error {
	switch {
	case t.run+t.fail == 0:
		return errors.New("nothing was compared")
	case t.falseErrors > 0:
		return errors.New("envcheck refuses what Python runs")
	case t.caught*10 < t.fail*9:
		return errors.New("envcheck catches under 90% of what fails")
	}
	return nil
}

// inEmptyHome gives use a trial whose folder is removed afterwards, since packages write there when imported.
func (o *options) inEmptyHome(q question, use func(trial.Trial) error) error {
	home, err := os.MkdirTemp("", "envcheck-imports")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	if err := use(trial.Trial{Prefix: q.prefix, Args: q.args, Folder: home, Timeout: o.timeout, MemoryMiB: o.memoryMiB}); err != nil {
		return fmt.Errorf("%s: %w", q.name, err)
	}
	return nil
}

// score puts each question to both, and prints where they differ.
func (o *options) score(title string, questions []question, total *tally) error {
	var (
		own  tally
		lock sync.Mutex
		work errgroup.Group
	)
	work.SetLimit(o.workers)
	for _, q := range questions {
		work.Go(func() error {
			return o.inEmptyHome(q, func(t trial.Trial) error {
				said, err := t.Envcheck(o.envcheck)
				if err != nil {
					return err
				}
				did, err := t.Python()
				if err != nil {
					return err
				}
				lock.Lock()
				defer lock.Unlock()
				total.add(did, said)
				if wrong := own.add(did, said); wrong != "" {
					fmt.Printf("%s: %s\n    %s/bin/%s\n", q.name, wrong, q.prefix, t.Command())
				} else if q.temporary {
					return os.RemoveAll(q.prefix)
				}
				return nil
			})
		})
	}
	if err := work.Wait(); err != nil {
		return err
	}
	fmt.Printf("%s: %v\n", title, own)
	return nil
}

// listModules has Python name the modules in its folders of packages, namespace packages too.
const listModules = `
import os, pkgutil, site, sys
folders = [folder for folder in site.getsitepackages() if os.path.isdir(folder)]
names = {module.name for module in pkgutil.iter_modules(folders)}
names |= {entry.name for folder in folders for entry in os.scandir(folder) if entry.is_dir()}
with open("modules", "w", encoding="utf-8") as out:
    print(*sorted(name for name in names if name.isidentifier() and not name.startswith("__")), file=out)`

// sweep imports each top-level module of an environment.
func (o *options) sweep(prefix string, total *tally) error {
	var questions []question
	err := o.inEmptyHome(question{name: prefix, prefix: prefix, args: []string{"-c", listModules}}, func(t trial.Trial) error {
		if did, err := t.Python(); err != nil {
			return err
		} else if did.Failed || did.Stopped {
			return fmt.Errorf("its Python failed or met a cap while listing the modules: %q", did.Exception())
		}
		names, err := os.ReadFile(filepath.Join(t.Folder, "modules"))
		for name := range strings.FieldsSeq(string(names)) {
			questions = append(questions, question{name: name, prefix: prefix, args: []string{"-c", "import " + name}})
		}
		return err
	})
	if err != nil {
		return err
	}
	return o.score(prefix, questions, total)
}
