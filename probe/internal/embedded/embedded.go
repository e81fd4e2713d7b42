// Package embedded reads the probe's vocabulary from data/.
package embedded

import (
	"github.com/BurntSushi/toml"

	"envcheck/data"
)

// Decode fills into from an embedded file. It panics on a malformed one, which no test would let by.
func Decode(file string, into any) {
	if _, err := toml.DecodeFS(data.Files, file, into); err != nil {
		panic(err)
	}
}
