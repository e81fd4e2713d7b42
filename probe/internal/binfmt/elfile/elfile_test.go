package elfile

import (
	"bytes"
	"debug/elf"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// The samples are built from testdata/sample.c, as its first lines say.
var samples = []string{"testdata/gnu.elf", "testdata/sysv.elf"}

func sample(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func open(content []byte) (*Object, error) {
	f, err := Open(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	return f.Dynamic()
}

func undefinedSymbols(o *Object) (symbols []Symbol) {
	for _, reference := range o.Undefined() {
		symbols = append(symbols, o.Symbol(reference))
	}
	return symbols
}

func TestReferencesSortAsNumbersDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, bits := range []int{0, 1, 8, 9, 22, 32} {
		references := make([]Reference, 100*bits+1)
		for i := range references {
			references[i] = Reference(random.Uint64()>>(64-bits)<<32 | uint64(i))
		}
		if want := slices.Sorted(slices.Values(references)); !slices.Equal(sortedByOffset(references), want) {
			t.Errorf("offsets of %d bits are out of order", bits)
		}
	}
}

func TestSectionsAgreeWithTheStandardLibrary(t *testing.T) {
	content := sample(t, samples[0])
	o, err := open(content)
	reference, referenceErr := elf.NewFile(bytes.NewReader(content))
	if err != nil || referenceErr != nil {
		t.Fatal(err, referenceErr)
	}
	for _, want := range reference.Sections[1:] {
		offset, size, found, err := o.Section(want.Name)
		if want.Type != elf.SHT_NOBITS && (!found || err != nil || uint64(offset) != want.Offset || uint64(size) != want.Size) {
			t.Errorf("%s: got %d+%d, %v, %v", want.Name, offset, size, found, err)
		}
	}
	if _, _, found, err := o.Section(".dyn"); found || err != nil {
		t.Errorf("the start of a name: %v, %v", found, err)
	}
}

func TestSymbols(t *testing.T) {
	for _, name := range samples {
		o, err := open(sample(t, name))
		if err != nil {
			t.Fatal(err)
		}
		if o.Soname != "libsample.so" || o.RunPath != "$ORIGIN" || !slices.Equal(o.Needed, []string{"libc.so.6"}) {
			t.Errorf("%s: got %q, %q, %q", name, o.Soname, o.RunPath, o.Needed)
		}
		undefined := undefinedSymbols(o)
		if len(undefined) != 1 || undefined[0].Name() != "puts" || undefined[0].Version.Library != "libc.so.6" {
			t.Fatalf("%s: undefined %v", name, undefined)
		}
		if len(o.BoundOnLoad(undefined, true)) != 0 || len(o.BoundOnLoad(undefined, false)) != 1 {
			t.Errorf("%s: a call is bound on load only without lazy binding", name)
		}
		for symbol, want := range map[string]bool{"greet": true, "greeu": false, "puts": false} {
			if s := Named(symbol); o.Defines(&s) != want {
				t.Errorf("%s: defines %s is not %v", name, symbol, want)
			}
		}
		if value, _ := o.Uint32("answer"); value != 42 || !o.Satisfies("libsample.so") || o.Satisfies("OTHER") {
			t.Errorf("%s: answer %d, versions %v", name, value, o.defines)
		}
	}
}

func TestCutOffFilesAreErrors(t *testing.T) {
	content := sample(t, samples[0])
	for size := range 1000 {
		if _, err := open(content[:size]); !errors.Is(err, ErrDamaged) && (size > 0 || !errors.Is(err, ErrNotELF)) {
			t.Fatalf("%d bytes: %v", size, err)
		}
	}
}

func TestNamesAreReadWhateverTheirLengthAndSpacing(t *testing.T) {
	var content []byte
	var names []string
	var references []Reference
	for i, length := range []int{0, 1, 7, 600, 3, 3000, 40000, 5, 1500, 1500, 2} {
		names, references = append(names, strings.Repeat(string(rune('a'+i)), length)), append(references, Reference(len(content))<<32)
		content = append(append(content, names[i]...), make([]byte, 1+i%3*1500)...)
	}
	o := &Object{File: &File{r: bytes.NewReader(content), size: uint64(len(content))}, pages: map[uint64]*page{}}
	w := window{Object: o, buffer: new([scratchSize]byte)}
	for i, want := range names {
		hash := uint32(5381)
		for _, c := range []byte(want) {
			hash = hash*33 + uint32(c)
		}
		if got := w.first(references[i:]); string(got) != want || hashOf(got) != hash || o.Err() != nil {
			t.Errorf("name %d: got %d bytes, want %d; %v", i, len(got), len(want), o.Err())
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range samples {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := Open(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			return
		}
		if offset, size, _, _ := file.Section(".text"); offset < 0 || size < 0 || offset+size > int64(len(content)) {
			t.Fatalf("a section at %d+%d", offset, size)
		}
		if o, err := file.Dynamic(); err == nil {
			for _, symbol := range append(o.BoundOnLoad(undefinedSymbols(o), false), Named("greet")) {
				o.Defines(&symbol)
			}
			o.Uint32("answer")
			o.SetUpUses("greet", "hello")
			_, _ = o.HasConstants("hello") // an error is a fair answer
		}
	})
}
