// Package data embeds envcheck's knowledge: the compatibility matrix, and the vocabulary that the probe reads with.
package data

import "embed"

// Files holds the TOML files of this folder. Their layout is not part of the API.
//
//go:embed *.toml */*.toml
var Files embed.FS
