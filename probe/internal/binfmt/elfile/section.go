package elfile

const (
	sectionTable    = "section table"
	sectionNoBits   = 8
	extendedIndex   = 0xffff
	maxSections     = 1 << 20
	namesReadAtOnce = 16 << 10
)

type section struct{ name, kind, offset, size, link uint64 }

func (f *File) sectionSize() uint64 { return 16 + 6*f.wordSize() }

func (f *File) parseSection(b []byte) section {
	word := f.wordSize()
	return section{f.u32(b), f.u32(b[4:]), f.word(b[8+2*word:]), f.word(b[8+3*word:]), f.u32(b[8+4*word:])}
}

func (f *File) sectionAt(index uint64) (section, error) {
	b, err := f.read(sectionTable, min(f.sections.offset, f.size)+index*f.sectionSize(), f.sectionSize())
	if err != nil {
		return section{}, err
	}
	return f.parseSection(b), nil
}

// sectionNames returns the section table and the section that holds its names.
func (f *File) sectionNames() (all table, names section, err error) {
	all, index := f.sections, f.nameSection
	if all.count == 0 || index == extendedIndex { // too large for the header, so kept in the first entry
		first, err := f.sectionAt(0)
		if err != nil {
			return all, names, err
		}
		if all.count == 0 {
			all.count = first.size
		}
		if index == extendedIndex {
			index = first.link
		}
	}
	if all.count > maxSections || index >= all.count {
		return all, names, damaged("it claims %d sections, with their names in number %d", all.count, index)
	}
	if names, err = f.sectionAt(index); err != nil {
		return all, names, err
	}
	return all, names, f.within("section names", names.offset, names.size)
}

// Section returns where the first section of that name lies. The range is inside the file.
func (f *File) Section(name string) (offset, size int64, found bool, err error) {
	if f.sections.offset == 0 || f.nameSection == 0 {
		return 0, 0, false, nil
	}
	all, names, err := f.sectionNames()
	if err != nil {
		return 0, 0, false, err
	}
	head, err := f.read("section names", names.offset, min(names.size, namesReadAtOnce))
	if err != nil {
		return 0, 0, false, err
	}
	var match section
	var nameErr error
	want := name + "\x00"
	err = f.each(sectionTable, all, f.sectionSize(), func(entry []byte) bool {
		match = f.parseSection(entry)
		var text []byte
		switch end := match.name + uint64(len(want)); {
		case match.kind == sectionNoBits || end > names.size:
		case end <= uint64(len(head)):
			text = head[match.name:end]
		default:
			text, nameErr = f.read("section names", names.offset+match.name, uint64(len(want)))
		}
		found = string(text) == want
		return !found && nameErr == nil
	})
	if err == nil {
		err = nameErr
	}
	if err == nil && found {
		err = f.within("section "+name, match.offset, match.size)
	}
	if err != nil || !found {
		return 0, 0, false, err
	}
	return int64(match.offset), int64(match.size), true, nil
}
