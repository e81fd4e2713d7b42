package input

import (
	"errors"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/manifest"
)

// projectFile makes a format of one of the readers of project files.
func projectFile(read func(name, text string, o manifest.Options) (env.Environment, error)) func(Document) (env.Environment, error) {
	return func(d Document) (env.Environment, error) {
		o := manifest.Options{Platform: d.Platform, Python: d.Python, Environment: d.Environment}
		if d.Include != nil {
			o.Include = func(from, name string) (string, string, error) {
				included, err := d.Include(from, name)
				return included.Name, included.Text, err
			}
		}
		e, err := read(d.Name, d.Text, o)
		if errors.Is(err, manifest.ErrOtherFormat) {
			err = errOtherFormat
		}
		return e, err
	}
}
