// Package biglock writes lock files of any size, for benchmarks.
package biglock

import (
	"fmt"
	"strings"
)

// Shapes returns the names that Make takes.
func Shapes() []string { return []string{"uv.lock", "poetry.lock", "pixi.lock"} }

// Make returns a lock file of at least size bytes. It is the seed, a small lock of that shape, with more packages.
func Make(shape, seed string, size int) string {
	var listed, records strings.Builder
	hash := strings.Repeat("0123456789abcdef", 4)
	for i := 0; listed.Len()+records.Len() < size; i++ {
		name := fmt.Sprintf("filler%d", i)
		switch shape {
		case "uv.lock":
			fmt.Fprintf(&listed, "    { name = %q },\n", name)
			fmt.Fprintf(&records, "\n[[package]]\nname = %q\nversion = \"1.0\"\nsource = { registry = \"https://pypi.example.org/simple\" }\nwheels = [\n", name)
			for build := range 12 {
				fmt.Fprintf(&records, "    { url = \"https://pypi.example.org/%s/%s-1.0-%d-py3-none-any.whl\", hash = \"sha256:%s\", size = 12345 },\n", hash, name, build, hash)
			}
			records.WriteString("]\n")
		case "poetry.lock":
			fmt.Fprintf(&records, "\n[[package]]\nname = %q\nversion = \"1.0\"\noptional = false\npython-versions = \"*\"\nfiles = [\n", name)
			for build := range 12 {
				fmt.Fprintf(&records, "    {file = \"%s-1.0-%d-py3-none-any.whl\", hash = \"sha256:%s\"},\n", name, build, hash)
			}
			records.WriteString("]\n")
		default:
			url := "https://conda.example.org/conda-forge/linux-64/" + name + "-1.0-h0123456_0.conda"
			fmt.Fprintf(&listed, "      - conda: %s\n", url)
			fmt.Fprintf(&records, "- conda: %s\n  sha256: %s\n  md5: %s\n  depends:\n%s  license: MIT\n  size: 12345\n  timestamp: 1700000000000\n",
				url, hash, hash[:32], strings.Repeat("  - libfiller >=1.0,<2.0a0\n", 5))
		}
	}
	return strings.Replace(seed, "# more packages\n", listed.String(), 1) + records.String()
}
