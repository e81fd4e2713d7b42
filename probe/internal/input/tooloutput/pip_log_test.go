package tooloutput

import "testing"

func TestACutOffLogKeepsTheWheelThatReplacesAnUninstalledOne(t *testing.T) {
	const log = "Collecting torch>=1.11\n  Downloading torch-1.11.0-cp37-cp37m-manylinux1_x86_64.whl (750.6 MB)\n" +
		"  Downloading tqdm-4.0-py3-none-any.whl\n      Successfully uninstalled torch-1.10.0+cu111\n"
	for _, text := range []string{log, log + "Successfully installed torch-1.11.0\n"} {
		found := Find("log", text)
		if len(found) != 1 || len(found[0].Facts.Packages) != 1 || found[0].Facts.Packages[0].Version != "1.11.0" {
			t.Errorf("got %+v", found)
		}
	}
}
