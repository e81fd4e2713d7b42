package probe

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
)

const (
	// lastStep is the least that a step gets which can only follow the others.
	lastStep = 300 * time.Millisecond
	// mostOverdue is how far past the deadline the driver, which is asked after the command is read, may have its own time.
	mostOverdue = time.Second
)

// deadline is the end of the whole check of a machine. The zero value never comes.
type deadline struct {
	limit time.Duration
	at    time.Time
}

func newDeadline(limit, spent time.Duration) deadline {
	return deadline{limit, time.Now().Add(limit - spent)}
}

// allowing returns the deadline, put off as far as a step needs that starts now and may take so long.
func (d deadline) allowing(step time.Duration) deadline {
	if end := time.Now().Add(step); !d.at.IsZero() && end.After(d.at) {
		d.at = d.at.Add(min(end.Sub(d.at), mostOverdue))
	}
	return d
}

// part is a piece of the check that runs by itself, so that it can be left behind in a call that never returns.
type part[T any] struct {
	deadline
	watch host.Watch
	// over ends when the work does, or its time.
	over   context.Context
	result chan T
}

// begin starts work. What is not done in time is dropped whole, since a file that was not read would pass for absent.
func begin[T any](ctx context.Context, d deadline, h *host.Host, work func(context.Context, *host.Host) T) *part[T] {
	p := &part[T]{deadline: d, result: make(chan T, 1)}
	var end context.CancelFunc
	if d.at.IsZero() {
		p.over, end = context.WithCancel(ctx)
	} else {
		p.over, end = context.WithDeadline(ctx, d.at)
	}
	go func() {
		defer end()
		if p.over.Err() != nil {
			return
		}
		if result := work(p.over, p.watch.Host(h)); p.over.Err() == nil {
			p.result <- result
		}
	}()
	return p
}

// wait returns what the work did, or else why it is missing.
func (p *part[T]) wait() (result T, missed error) {
	<-p.over.Done()
	select {
	case result = <-p.result:
		return result, nil
	default:
	}
	switch path, waited := p.watch.Abandon(); {
	case path == "":
		return result, fmt.Errorf("the check took longer than %s; raise --timeout", p.limit)
	case waited < p.limit/2:
		return result, fmt.Errorf("the check took longer than %s, and was waiting for %s; raise --timeout", p.limit, path)
	default:
		return result, fmt.Errorf("%s gave no answer within %s; look at its mount", path, p.limit)
	}
}

// unread collects the parts that are missing.
type unread []env.Unread

var partNames = map[env.Part]string{
	env.PartAll: "this machine", env.PartDriver: "the driver", env.PartToolkit: "the system's CUDA", env.PartPackages: "Python's packages",
	env.PartBinaries: "the compiled files", env.PartImports: "the imports", env.PartNode: "the rest of the node",
}

func describe(part env.Part, missed error) env.Unread {
	return env.Unread{Part: part, Cause: partNames[part] + ": " + missed.Error()}
}

// note reports whether a part is missing.
func (u *unread) note(part env.Part, missed error) bool {
	if missed != nil {
		*u = append(*u, describe(part, missed))
	}
	return missed != nil
}

func (u *unread) has(part env.Part) bool {
	return slices.ContainsFunc(*u, func(missing env.Unread) bool { return missing.Part == part })
}

// nothingRead is the machine where the command was not read, without which no variable of the job is known.
func (o MachineOptions) nothingRead(missed error) env.Environment {
	whole := describe(env.PartAll, missed)
	e := env.Environment{GPUs: []env.GPU{}, Packages: []env.Package{}, Unread: []env.Unread{whole}}
	if o.Job != nil {
		o.Command = o.Job.command
	}
	if o.Command != "" {
		e.Job = &env.Job{Command: o.Command, Gaps: []string{whole.Cause}}
	}
	return e
}

// local returns this machine. Even the name of the working directory is asked of its mount.
func local(ctx context.Context, d deadline) (*host.Host, error) {
	h, missed := begin(ctx, d, &host.Host{}, func(context.Context, *host.Host) *host.Host { return host.Local() }).wait()
	if missed != nil && ctx.Err() == nil {
		missed = fmt.Errorf("%s gave no answer within %s; look at its mount", cmp.Or(os.Getenv("PWD"), "the working directory"), d.limit)
	}
	return h, missed
}

// Limit returns the time that the check of a machine may take, apart from a smoke test.
func (o MachineOptions) Limit() time.Duration {
	switch {
	case o.Timeout > 0:
		return o.Timeout
	case o.Smoke: // whoever waits for the imports themselves will wait for their source
		return defaultSmokeLimit
	}
	return defaultTimeout
}

func (o MachineOptions) deadline() deadline {
	if o.Job != nil {
		return newDeadline(o.Limit(), o.Job.spent)
	}
	return newDeadline(o.Limit(), 0)
}
