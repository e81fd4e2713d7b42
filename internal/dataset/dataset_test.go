package dataset

import (
	"io/fs"
	"path"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/google/go-cmp/cmp"

	"envcheck/data"
)

// plain removes the one difference in type: BurntSushi's lists of tables.
func plain(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = plain(v[key])
		}
	case []any:
		for i := range v {
			v[i] = plain(v[i])
		}
	case []map[string]any:
		list := make([]any, len(v))
		for i := range v {
			list[i] = plain(v[i])
		}
		return list
	}
	return value
}

func TestBothDecodersReadEveryFileAlike(t *testing.T) {
	files := 0
	err := fs.WalkDir(data.Files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".toml" {
			return err
		}
		var got, want map[string]any
		Decode(name, &got)
		_, err = toml.DecodeFS(data.Files, name, &want)
		if diff := cmp.Diff(plain(want), any(got)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		files++
		return err
	})
	if err != nil || files == 0 {
		t.Fatalf("%d files: %v", files, err)
	}
}
