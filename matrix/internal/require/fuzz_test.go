package require

import "testing"

func FuzzCondition(f *testing.F) {
	f.Add("cuda>=12.4 brand=tesla,driver>=470,driver<471 arch!=8.6", "535.104.05")
	f.Fuzz(func(t *testing.T, value, driver string) {
		c, ok := Parse(value)
		if !ok {
			return
		}
		known, unmet := c.Holds(Host{CUDA: "12.2", Driver: driver, Arch: "8.6", Brands: []string{"tesla"}})
		if (known == No) != (unmet != "") {
			t.Errorf("answer %d, with %q unmet", known, unmet)
		}
		if unknown, _ := c.Holds(Host{Brands: []string{"geforce", "tesla"}}); unknown != Maybe && unknown != known {
			t.Errorf("%d for any host, yet %d for one", unknown, known)
		}
	})
}
