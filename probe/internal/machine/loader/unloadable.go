package loader

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"envcheck/probe/env"
	"envcheck/probe/internal/binfmt/elfile"
)

// unloadable describes the import of a file that the model could not load, and reports whether Python is sure to agree.
func (j *job) unloadable(ctx context.Context, name string, m mode, load *env.LoadFault) (env.ImportFault, bool) {
	fault := env.ImportFault{Kind: env.UnloadableFile, File: name, Load: load}
	switch kind, foreign := j.foreign[j.realPath(name)]; {
	case j.unreadable[load.Library] || len(j.loader.objects) == maxObjects:
		return fault, false
	case foreign:
		fault.Load = &env.LoadFault{Kind: env.DamagedLibrary, Library: load.Library, Detail: "it is built for another processor",
			Winner: &env.Loaded{Path: name, Via: env.ViaPath}}
		fault.Error = "ImportError: " + name + ": " + foreignError(kind, j.kind)
		return fault, true
	case load.Kind == env.DamagedLibrary:
		fault.Error = j.damageError(load.Winner.Path)
		return fault, fault.Error != ""
	case j.at(name) == nil || j.mayBeAvoided(ctx, name, m, load) || ctx.Err() != nil:
		return fault, false
	}
	fault.Error = "ImportError: " + dlerror(load)
	for _, pkg := range j.recipes {
		// Only a framework that is loaded can be found wanting, and not by its own files.
		if own := j.recipeOf(name); slices.Contains(j.prepared, pkg.name) && (own == nil || own.name != pkg.name) {
			j.loader.blameHost(pkg, load)
		}
	}
	return fault, true
}

const notFound = "cannot open shared object file: No such file or directory"

// dlerror words a fault as glibc does.
func dlerror(load *env.LoadFault) string {
	switch {
	case load.Kind == env.MissingLibrary:
		return load.Library + ": " + notFound
	case load.Kind == env.MissingVersion:
		return fmt.Sprintf("%s: version `%s' not found (required by %s)", load.Winner.Path, load.Version, load.NeededBy)
	case load.Version != "":
		return fmt.Sprintf("%s: undefined symbol: %s, version %s", load.NeededBy, load.Symbol, load.Version)
	}
	return load.NeededBy + ": undefined symbol: " + load.Symbol
}

func foreignError(file, process elfile.Kind) string {
	switch {
	case !file.Is64 && process.Is64:
		return "wrong ELF class: ELFCLASS32"
	case file.BigEndian && !process.BigEndian:
		return "ELF file data encoding not little-endian"
	}
	return notFound // the loader passes over it
}

// damageError returns what Python says of a damaged file, or "" where the fault may be the disk's.
func (d *files) damageError(name string) string {
	const headerSize = 64
	f := d.at(name)
	if f == nil {
		return ""
	}
	damage := f.damage
	if damage == nil {
		damage = f.Err()
	}
	switch {
	case !errors.Is(damage, elfile.ErrDamaged) && !errors.Is(damage, elfile.ErrNotELF):
		return ""
	case f.info.Size() < headerSize:
		return "ImportError: " + name + ": file too short"
	case errors.Is(damage, elfile.ErrNotELF):
		return "ImportError: " + name + ": invalid ELF header"
	}
	// The loader may map such a file and die of SIGBUS, which says nothing.
	return "ImportError: " + name + ": " + damage.Error()
}
