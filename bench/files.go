package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// files counts what a check asks of the file system, which is what it costs on NFS.
func (b *bench) files() error {
	strace, err := exec.LookPath("strace")
	if err != nil {
		return skipped("there is no strace")
	}
	commands := []command{b.offlineCheck()}
	if b.torchEnv != "" {
		commands = append(commands, b.torchCheck("V100"))
	}
	if _, err := exec.LookPath("nvidia-smi"); err == nil {
		commands = append(commands, b.liveCheck())
	}
	for i, c := range commands {
		trace := b.path(fmt.Sprint("trace", i))
		// A file for each thread keeps every call on one line.
		c.line = append([]string{strace, "-ff", "-qq", "-y", "-s0", "-e", "trace=openat,read,pread64", "-o", trace}, c.line...)
		if _, err := c.run(); err != nil {
			return err
		}
		used, err := countCalls(trace)
		if err != nil {
			return err
		}
		if used.opened == 0 {
			return skipped("strace could not trace")
		}
		fmt.Printf("%-38s %d files and folders opened, %d more tried, %d reads of %.0f kB in all\n",
			c.name, used.opened, used.tried, used.reads, float64(used.bytes)/1e3)
	}
	return nil
}

type fileUse struct{ opened, tried, reads, bytes int }

func countCalls(trace string) (used fileUse, err error) {
	// A read counts where its descriptor has a path, as a pipe's has not.
	call := regexp.MustCompile(`(?m)^(?:(openat)\(|p?read(?:64)?\(\d+</).* = (-?\d+)`)
	threads, _ := filepath.Glob(trace + ".*")
	for _, thread := range threads {
		text, err := os.ReadFile(thread)
		if err != nil {
			return used, err
		}
		for _, match := range call.FindAllStringSubmatch(string(text), -1) {
			switch returned, _ := strconv.Atoi(match[2]); {
			case match[1] == "":
				used.reads++
				used.bytes += max(returned, 0)
			case returned < 0:
				used.tried++
			default:
				used.opened++
			}
		}
	}
	return used, nil
}
