package version

import (
	"fmt"
	"testing"
)

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		v, releaseRange string
		want            bool
	}{
		{"1.8.1", "1.8", true}, {"1.80.0", "1.8", false}, {"1.10", "1.10.0", true}, {"1.0.1.post2", "1.0.1", true},
		{"1.10.2", "1.8 - 1.10", true}, {"1.10.2", "1.8 - 1.10.1", false}, {"1.7.1", "1.8 - 1.10", false},
		{"2.7", "2.7 || 3.5 - 3.8", true}, {"3.4", "2.7 || 3.5 - 3.8", false},
		{"0.0.22.post4", "==0.0.22", false}, {"0.0.22.post4", "0.0.22.post1 - 0.0.22.post7", true},
		{"2.3.0.dev20240101", "<2.3", false}, {"1.9.1", "~=1.9.0", true}, {"0.9.0.1", "<=0.9.0", false},
		{"", "", true}, {"", ">=1", false}, {"1", "nonsense", false},
	} {
		if got := Matches(c.v, c.releaseRange); got != c.want {
			t.Errorf("Matches(%q, %q) = %v", c.v, c.releaseRange, got)
		}
	}
}

func TestNumbersCompareFieldByField(t *testing.T) {
	if !Below("570.86.16", "570.124.06") || Below("535", "535.104.05") || Below("", "1") || Below("1", "") {
		t.Error("Below is wrong")
	}
	if !Within("8.9.2.26", "8.9 - 9.10") || !Within("525.60.13", "<525.105") || Within("cpu", ">=10") || !Within("11.8", "11") {
		t.Error("Within is wrong")
	}
}

func TestNumericIsAlwaysANumber(t *testing.T) {
	for v, want := range map[string]string{"1.13.0.dev1": "1.13.0", "10..30": "10", ".5": "", "1.": "1", "": ""} {
		if got := Numeric(v); got != want {
			t.Errorf("%q: got %q, want %q", v, got, want)
		}
	}
}

func TestLettersInAField(t *testing.T) {
	for v, want := range map[string]string{
		"1.13.1a0": "[1 13 1] [1 13] 1.13 1.13", "3.13rc1": "[3 13] [3] 3.13 3.13rc1", "2.5.dev1": "[2 5] [2 5] 2.5 2.5", "x": "[] []  x",
	} {
		if got := fmt.Sprintf("%v %v %s %s", Fields(v), WholeFields(v), Minor(v), First(v, 2)); got != want {
			t.Errorf("%q: got %q, want %q", v, got, want)
		}
	}
}

func TestPEP440(t *testing.T) {
	if !IsPEP440("2.1.0rc1+cpu") || IsPEP440("2.*") || ComparePEP440("2.1rc1", "2.1") >= 0 || ComparePEP440("", "0") >= 0 {
		t.Error("a version is misread")
	}
	if !Allowed("2", "?") || Satisfies("2", "?") || Allowed("1", ">=2") || !Satisfies("2.1rc1", ">=2") {
		t.Error("a specifier is misread")
	}
}
