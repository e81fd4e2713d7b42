package pkgspec

import (
	"strings"
	"testing"
)

func TestCondaMatch(t *testing.T) {
	for match, want := range map[string]string{
		"pytorch=1.6":                            "==1.6.*|||",
		"pytorch=1.6.0":                          "|1.6.0||",
		"pytorch==1.6":                           "|1.6||",
		"pytorch 1.6.* *cuda*":                   "==1.6.*||*cuda*|",
		"pytorch=*=*cuda*":                       "||*cuda*|",
		"pytorch >= 1.6, <2":                     ">=1.6,<2|||",
		"pytorch=1.6|1.7":                        "|||",
		"pytorch/linux-64::pytorch=2":            "==2.*|||pytorch",
		"pytorch[version='>=2,<3', build=cuda*]": ">=2,<3||cuda*|",
	} {
		r, err := CondaMatch(match)
		if got := strings.Join([]string{r.Range, r.Version, r.Build, r.Channel}, "|"); err != nil || got != want || r.Name != "torch" {
			t.Errorf("%s: got %s, %v; want %s", match, got, err, want)
		}
	}
}
