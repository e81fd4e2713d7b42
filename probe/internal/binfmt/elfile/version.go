package elfile

import "debug/elf"

const (
	versionBase   = 1 // a flag: the definition names the file itself
	versionWeak   = 2
	versionGlobal = 1 // the index that names no version
	versionHidden = 0x8000
)

// VersionNeed is a symbol version that a file wants of one of its libraries.
type VersionNeed struct {
	Library, Name string
	Weak          bool
}

// chain visits a linked list whose entries hold, at next, the distance to the following one.
func (o *Object) chain(at, next uint64, visit func(at uint64)) {
	for count := 0; at != 0 && o.err == nil; count++ {
		if count > maxEntries || len(o.Needs) > maxEntries {
			o.fail(damaged("it lists over %d symbol versions", maxEntries))
		}
		visit(at)
		step := o.number(at+next, 4)
		if step == 0 {
			return
		}
		at += step
	}
}

func (o *Object) readNeeds() {
	o.needs = map[uint64]*VersionNeed{}
	o.chain(o.table(elf.DT_VERNEED), 12, func(file uint64) {
		library := o.keep(o.number(file+4, 4))
		o.chain(file+o.number(file+8, 4), 12, func(at uint64) {
			need := VersionNeed{library, o.keep(o.number(at+8, 4)), o.number(at+4, 2)&versionWeak != 0}
			o.Needs, o.needs[o.number(at+6, 2)&^versionHidden] = append(o.Needs, need), &need
		})
	})
}

func (o *Object) readDefinitions() {
	o.defines = map[uint64]string{}
	o.chain(o.table(elf.DT_VERDEF), 16, func(at uint64) {
		index := o.number(at+4, 2) &^ versionHidden
		if o.number(at+2, 2)&versionBase != 0 {
			index = baseKey
		}
		o.defines[index] = o.keep(o.number(at+o.number(at+12, 4), 4))
	})
}

// baseKey holds the file's own name among the definitions. No symbol has this index.
const baseKey = 1 << 16

// Satisfies reports whether the loader accepts the file for a version. It only warns of one that defines none.
func (o *Object) Satisfies(version string) bool {
	for _, name := range o.defines {
		if name == version {
			return true
		}
	}
	return len(o.defines) == 0
}

// versionFits reports whether the definition at an index serves a reference.
func (o *Object) versionFits(index uint64, wanted *VersionNeed) bool {
	const oldestVersion = 2 // serves references from before the library had versions
	if o.versym == 0 || len(o.defines) == 0 {
		return true
	}
	entry := o.number(o.versym+2*index, 2)
	hidden, version := entry&versionHidden != 0, entry&^versionHidden
	if wanted == nil {
		return !hidden || version <= oldestVersion
	}
	name, versioned := o.defines[version]
	return name == wanted.Name || !versioned && !hidden
}
