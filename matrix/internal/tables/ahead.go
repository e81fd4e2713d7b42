package tables

import "runtime"

// Decoding takes most of a check's time, so the files that it will need are decoded ahead, on spare cores.

// usualPackage is in so many environments, and its files are so large, that they are decoded before it is seen.
const usualPackage = "torch"

// expectUsual starts on the files that nearly every check needs, the slowest first.
func expectUsual() {
	expectPackage(usualPackage)
	for _, file := range []*embeddedFile{gpusFile, cudaFile, architecturesFile, driversFile, matrixFile} {
		file.expect()
	}
}

// Expect starts on the files that a look-up of a distribution will need, and does not wait for them.
func (*Tables) Expect(distribution string) { expectPackage(distribution) }

func expectPackage(distribution string) {
	for _, file := range packageFiles().covering(distribution) {
		file.expect()
	}
}

func (f *embeddedFile) expect() {
	if !f.expected.Swap(true) && runtime.GOMAXPROCS(0) > 1 {
		go f.decode()
	}
}
