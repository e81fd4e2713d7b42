package pyimports

import (
	"path"
	"strings"

	"envcheck/probe/env"
)

func asPath(v value) (string, bool) {
	if p, ok := v.(filePath); ok {
		return string(p), true
	}
	text, ok := asText(v)
	return text, ok && !strings.ContainsRune(text, 0)
}

func (r *reader) absolute(p string) string { return path.Clean(r.py.Host.Abs(p)) }

func (r *reader) real(p string) string {
	if resolved, err := r.py.Host.FS.Resolve(r.py.Host.Abs(p)); err == nil {
		return resolved
	}
	return r.absolute(p)
}

func dirname(p string) string {
	head := p[:strings.LastIndexByte(p, '/')+1]
	if trimmed := strings.TrimRight(head, "/"); trimmed != "" {
		return trimmed
	}
	return head
}

func (r *reader) join(parts []value) (string, bool) {
	joined := ""
	for _, part := range parts {
		p, ok := asPath(part)
		switch {
		case !ok || len(joined)+len(p) > maxText:
			return "", false
		case path.IsAbs(p) || joined == "":
			joined = p
		default:
			joined = strings.TrimSuffix(joined, "/") + "/" + p
		}
	}
	return joined, true
}

// exists answers for a file, a folder or, with "exists", either. Only among installed files is absence sure: the job
// may make any other.
func (r *reader) exists(p, test string) value {
	r.spend(50)
	p = r.py.Host.Abs(p)
	info, err := r.py.Host.FS.Stat(p)
	switch {
	case err == nil:
		return test == "exists" || info.IsDir() == strings.HasSuffix(test, "dir")
	case r.askingHooks:
		return false
	case r.isInstalled(path.Clean(p)), !r.frame.module.own && isBelow(path.Clean(p), r.py.Prefix) && r.py.Prefix != "/":
		r.consult("")
		return false
	}
	return nil
}

func pathModels() map[string]model {
	of := func(change func(r *reader, p string) value) model {
		return func(r *reader, a arguments) value {
			if p, ok := asPath(a.get(0)); ok {
				return change(r, p)
			}
			return nil
		}
	}
	models := map[string]model{
		"dirname":  of(func(_ *reader, p string) value { return dirname(p) }),
		"basename": of(func(_ *reader, p string) value { return p[strings.LastIndexByte(p, '/')+1:] }),
		"split":    of(func(r *reader, p string) value { return r.tuple(dirname(p), p[strings.LastIndexByte(p, '/')+1:]) }),
		"abspath":  of(func(r *reader, p string) value { return r.absolute(p) }),
		"realpath": of(func(r *reader, p string) value { return r.real(p) }),
		"normpath": of(func(_ *reader, p string) value { return path.Clean(p) }),
		"join": func(r *reader, a arguments) value {
			if joined, ok := r.join(a.list); ok {
				return joined
			}
			return nil
		},
	}
	for _, test := range []string{"exists", "isfile", "isdir"} {
		models[test] = of(func(r *reader, p string) value { return r.exists(p, test) })
	}
	return models
}

func (r *reader) newPath(a arguments) value {
	if joined, ok := r.join(a.list); ok && joined != "" {
		return filePath(joined)
	}
	return nil
}

func (r *reader) pathAttribute(p filePath, name string) value {
	method := func(call model) value { return &native{name, call} }
	text := strings.TrimRight(string(p), "/")
	switch name {
	case "parent":
		if parent := dirname(text); parent != "" {
			return filePath(parent)
		}
	case "parents":
		parents := r.tuple()
		for path.IsAbs(text) && text != "/" {
			text = dirname(text)
			parents.add(filePath(text))
		}
		return parents
	case "name":
		return path.Base(text)
	case "resolve":
		return method(func(r *reader, _ arguments) value { return filePath(r.real(text)) })
	case "absolute":
		return method(func(r *reader, _ arguments) value { return filePath(r.py.Host.Abs(text)) })
	case "as_posix":
		return method(func(*reader, arguments) value { return text })
	case "joinpath":
		return method(func(r *reader, a arguments) value { return r.newPath(positional(append([]value{p}, a.list...)...)) })
	case "with_suffix":
		return method(func(_ *reader, a arguments) value {
			if suffix, ok := a.text(0); ok {
				return filePath(strings.TrimSuffix(text, path.Ext(text)) + suffix)
			}
			return nil
		})
	case "exists", "is_file", "is_dir":
		return method(func(r *reader, _ arguments) value { return r.exists(text, name) })
	case "read_text", "read_bytes":
		return method(func(r *reader, _ arguments) value { return r.open(positional(p)) })
	}
	return nil
}

// isPurged reports whether a path names a file that belongs among the installed ones, and is not there.
func (r *reader) isPurged(v value) (string, bool) {
	p, ok := asPath(v)
	return p, ok && path.IsAbs(p) && !r.inDoubt() && !r.frame.module.own && r.exists(p, "exists") == false
}

func (r *reader) open(a arguments) value {
	mode, ok := a.at(1, "mode", "r").(string)
	if p, purged := r.isPurged(a.get(0)); purged && ok && strings.HasPrefix(mode, "r") {
		e := r.exception("FileNotFoundError", "[Errno 2] No such file or directory: '"+r.shown(p)+"'")
		r.raise(r.blame(e, env.ImportFault{Kind: env.MissingFile, Module: r.shown(p)}, "reads that file"))
	}
	return r.slip()
}

// openLibrary is ctypes.CDLL.
func (r *reader) openLibrary(a arguments) value {
	r.interest++
	p, purged := r.isPurged(a.get(0))
	if purged {
		e := r.exception("OSError", r.shown(p)+": cannot open shared object file: No such file or directory")
		return r.raise(r.blame(e, env.ImportFault{Kind: env.MissingFile, Module: r.shown(p)}, "loads that file"))
	}
	if p != "" && r.py.Extensions != nil {
		r.py.Extensions.Open(p, len(a.list)+len(a.keywords) > 1)
	}
	return r.slip()
}
