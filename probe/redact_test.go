package probe

import (
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"envcheck/probe/env"
)

// fillStrings gives every pointer, slice and map under target one element, and sets every string.
func fillStrings(target any, s string) {
	switch v := reflect.ValueOf(target).Elem(); v.Kind() {
	case reflect.String:
		v.SetString(s)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fillStrings(v.Interface(), s)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fillStrings(v.Index(0).Addr().Interface(), s)
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()), reflect.New(v.Type().Elem())
		fillStrings(key.Interface(), s)
		fillStrings(value.Interface(), s)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key.Elem(), value.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			fillStrings(v.Field(i).Addr().Interface(), s)
		}
	default:
	}
}

func logInAs(t *testing.T, user string) {
	t.Setenv("HOME", "/nfs/u1/"+user)
	t.Setenv("USERPROFILE", "/nfs/u1/"+user)
	for _, variable := range userVariables {
		t.Setenv(variable, user)
	}
}

func TestRedactCoversEveryStringAndLeavesItsArgument(t *testing.T) {
	var e, original, want env.Environment
	fillStrings(&e, "/home/ada/x")
	fillStrings(&original, "/home/ada/x")
	fillStrings(&want, "~/x")
	if diff := cmp.Diff(want, Redact(e)) + cmp.Diff(original, e); diff != "" {
		t.Error(diff)
	}
}

func TestRedactStrings(t *testing.T) {
	logInAs(t, "ada")
	for given, want := range map[string]string{
		"/nfs/u1/ada/env.txt:4":                        "~/env.txt:4",
		"/nfs/u1/adam/x":                               "/nfs/u1/adam/x",
		"open /home/bo/a:/scratch/bo/lib: denied":      "open ~/a:/scratch/USER/lib: denied",
		"/root/.local /mnt/c/Users/bo/x":               "~/.local ~/x",
		`C:\Users\Bo Li\env`:                           `~\env`,
		"/tmp/pytest-of-ada/x":                         "/tmp/pytest-of-USER/x",
		"file:///home/bo/t.whl":                        "file://~/t.whl",
		"https://bo:p/w@pypi.example.org/cu118?sig=1":  "https://pypi.example.org/cu118",
		"https://conda.example.org/t/ab-12/pytorch":    "https://conda.example.org/pytorch",
		"git+https://git.example.org:8443/ada/x@main":  "git+https://git.example.org:8443/USER/x@main",
		"HF_TOKEN=abc ghp_" + strings.Repeat("a1", 18): "HF_TOKEN=REDACTED REDACTED",
		"tokenizers==0.19.1":                           "tokenizers==0.19.1",
	} {
		got := Redact(env.Environment{Problems: []env.Problem{{Cause: given}}})
		if got.Problems[0].Cause != want || !cmp.Equal(got, Redact(got)) {
			t.Errorf("%q: got %q, then %q, want %q", given, got.Problems[0].Cause, Redact(got).Problems[0].Cause, want)
		}
	}
}

func TestRedactKeepsFactsThatSpellAUsersName(t *testing.T) {
	logInAs(t, "nvidia")
	packages := []env.Package{{
		Name: "nvidia-cudnn-cu12", Channel: "nvidia/label/cuda-11.8.0", Indexes: []string{"https://nvidia.example.org/nvidia-cudnn"},
		Origin: env.Origin{Source: "nvidia-smi"},
	}}
	got := Redact(env.Environment{Host: "nvidia-desktop", Packages: packages, Variables: map[string]string{"API_TOKEN": "x", "EMPTY": ""}})
	want := env.Environment{Host: "USER-desktop", Packages: packages, Variables: map[string]string{"API_TOKEN": "REDACTED", "EMPTY": ""}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
