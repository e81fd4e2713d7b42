package errorcatalog

import (
	"io/fs"
	"testing"

	"github.com/BurntSushi/toml"

	"envcheck/data"
)

func TestNoKeyIsUnknown(t *testing.T) {
	names, _ := fs.Glob(data.Files, "errors/*.toml")
	signatures := 0
	for _, name := range names {
		var file Catalog
		if meta, err := toml.DecodeFS(data.Files, name, &file); err != nil || len(meta.Undecoded()) > 0 {
			t.Errorf("%s: %v; unknown keys: %v", name, err, meta.Undecoded())
		}
		signatures += len(file.Signature)
	}
	if got := len(Load().Signature); got != signatures || got == 0 {
		t.Errorf("Load gives %d signatures of %d", got, signatures)
	}
}
