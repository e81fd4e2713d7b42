// Package release tests what `make release` and `make install` leave, installed outside the checkout. Run it with `make test-integration`.
package release
