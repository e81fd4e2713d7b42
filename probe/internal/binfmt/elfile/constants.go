package elfile

import "bytes"

// maxConstants bounds the search of one file's read-only data.
const maxConstants = 256 << 20

// HasConstants reports which of some short texts lie in the file's read-only data. It stops once it has met the first of them.
// It fails for a file whose data it cannot search whole, and finds nothing in one that names no such section.
func (f *File) HasConstants(texts ...string) ([]bool, error) {
	offset, size, _, err := f.Section(".rodata")
	if err != nil {
		return nil, err
	}
	if size > maxConstants {
		return nil, damaged("its read-only data passes %d bytes", maxConstants)
	}
	buffer := scratch.Get().(*[scratchSize]byte)
	defer scratch.Put(buffer)
	const overlap = 256 // a text may lie across two reads
	found := make([]bool, len(texts))
	for done := int64(0); done < size && !found[0]; done += scratchSize - overlap {
		b := buffer[:min(scratchSize, size-done)]
		if err := f.fill("read-only data", b, uint64(offset+done)); err != nil {
			return nil, err
		}
		for i, text := range texts {
			found[i] = found[i] || bytes.Contains(b, []byte(text))
		}
	}
	return found, nil
}
