package pkgspec

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/pkgname"
	"envcheck/probe/internal/secrets"
)

const wheelSuffix = ".whl"

// fromURL reads `name @ address`. Whatever is not a wheel has to be built, unless conda has built it.
func fromURL(name, address string) (Requirement, error) {
	if !IsName(name) || !strings.ContainsAny(address, `/\`) {
		return Requirement{}, errors.New("it is not of the form name @ URL")
	}
	r := Requirement{URL: secrets.PublicURL(address)}
	if strings.HasSuffix(r.URL, wheelSuffix) {
		var err error
		if r, err = fromWheel(address); err != nil {
			return Requirement{}, err
		}
	} else {
		r.FromSource = !pkgname.IsCondaBuildFolder(r.URL)
	}
	r.Name = pkgname.Package(name)
	return r, nil
}

// fromWheel reads a URL or path that ends in name-version[-build]-python-abi-platform.whl.
func fromWheel(address string) (Requirement, error) {
	address = secrets.PublicURL(address)
	file := fileName(address)
	parts := strings.Split(strings.TrimSuffix(file, wheelSuffix), "-")
	if len(parts) < 5 || len(parts) > 6 || !IsName(parts[0]) || !version.IsExact(parts[1]) {
		return Requirement{}, fmt.Errorf("%s is not a wheel's name", secrets.Excerpt(file))
	}
	r := Requirement{Package: Pinned(parts[0], parts[1]), URL: address, Platform: WheelPlatform(parts[len(parts)-1])}
	if !pkgname.IsCondaBuildFolder(address) {
		r.Installer, r.Indexes = env.Pip, []string{address}
	}
	return r, nil
}

func fileName(address string) string {
	file := address[strings.LastIndexAny(address, `/\`)+1:]
	if unescaped, err := url.PathUnescape(file); err == nil {
		return unescaped
	}
	return file
}

// RepositoryName returns the last folder of a git+ URL, which is most often its package's name.
func RepositoryName(address string) (name string, isRepository bool) {
	address, isRepository = strings.CutPrefix(secrets.PublicURL(address), "git+")
	_, location, _ := strings.Cut(address, "://")
	location, _, _ = strings.Cut(location[strings.Index(location, "/")+1:], "@")
	return strings.TrimSuffix(location[strings.LastIndex(location, "/")+1:], ".git"), isRepository
}

// IsLocation reports whether a requirement is a folder, an archive or a repository, which does not say what package it holds.
func IsLocation(s string) bool {
	s, _, _ = strings.Cut(s, ";")
	s = strings.TrimSpace(s)
	name, rest := CutName(s)
	return s != "" && !strings.Contains(s, " ") && !strings.HasSuffix(s, ".whl") &&
		(s[0] == '.' || strings.HasPrefix(rest, "/") || name != "" && strings.Contains(rest, "://") && strings.ContainsAny(rest[:1], "+:"))
}
