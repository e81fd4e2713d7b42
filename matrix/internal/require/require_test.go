package require

import (
	"testing"

	"envcheck/matrix/internal/tables"
)

func TestHolds(t *testing.T) {
	matrix, _ := tables.Load()
	const tesla = "cuda>=12.6 brand=tesla,driver>=535,driver<536"
	for _, c := range []struct {
		value   string
		host    Host
		segment string
		want    Answer
		unmet   string
	}{
		{"cuda>=12.4", Host{CUDA: "12.4"}, "", Yes, ""},
		{"cuda>=12.10", Host{CUDA: "12.9"}, "", No, "cuda>=12.10"},
		{"cuda>12", Host{CUDA: "12.2"}, "", Yes, ""},
		{"cuda>=12.4", Host{}, "", Maybe, ""},
		{"driver>=535,driver<536", Host{Driver: "535"}, "", Yes, ""},
		{"driver<=535", Host{Driver: "535"}, "", No, "driver<=535"},
		{"driver>=535.104", Host{Driver: "535"}, "", Maybe, ""},
		{"driver>=535.104", Host{Driver: "535.54.03"}, "", No, "driver>=535.104"},
		{"cuda>=11.0,arch>=8.0", Host{CUDA: "12.2", Arch: "7.5"}, "", No, "arch>=8.0"},
		{"arch=7.5  arch=8.0,", Host{Arch: "8.0"}, "", Yes, ""},
		{"brand!=Tesla", Host{}, "consumer", Yes, ""},
		{tesla, Host{CUDA: "12.2", Driver: "535"}, "consumer", No, "cuda>=12.6"},
		{tesla, Host{CUDA: "12.2", Driver: "535"}, "datacenter", Maybe, ""},
		{tesla, Host{CUDA: "12.2", Driver: "535"}, "", Maybe, ""},
		{tesla, Host{CUDA: "12.3", Driver: "545"}, "", No, "cuda>=12.6"},
	} {
		c.host.Brands = matrix.Brands(c.segment)
		condition, ok := Parse(c.value)
		if got, unmet := condition.Holds(c.host); !ok || got != c.want || unmet != c.unmet {
			t.Errorf("%q on %+v = %v, %q (parsed: %v); want %v, %q", c.value, c.host, got, unmet, ok, c.want, c.unmet)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, value := range []string{"", "12.4", "cuda", "cuda>=", "cuda=>12", "cuda>=$X", "gpu=1", "brand>tesla"} {
		if _, ok := Parse(value); ok {
			t.Errorf("%q was accepted", value)
		}
	}
}
