package image

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

const maxSilence = time.Minute

// repository is an image's place in a registry.
type repository struct {
	ctx    context.Context
	name   name.Repository
	puller *remote.Puller
}

func (r *reader) remote(typed string) (manifest, error) {
	reference, err := name.ParseReference(typed)
	if err != nil {
		return manifest{}, errors.New("not the name of an image, which is [REGISTRY/]NAME[:TAG][@DIGEST] in lower case")
	}
	puller, err := remote.NewPuller(remote.WithAuthFromKeychain(authn.DefaultKeychain), remote.WithUserAgent("envcheck"))
	if err != nil {
		return manifest{}, err
	}
	go r.watchForSilence()
	top, err := puller.Get(r.ctx, reference)
	if err != nil {
		return manifest{}, err
	}
	return r.choose(repository{r.ctx, reference.Context(), puller}, []v1.Descriptor{{MediaType: top.MediaType, Digest: top.Digest}})
}

// watchForSilence ends a download that has stalled.
func (r *reader) watchForSilence() {
	for before := int64(0); ; {
		select {
		case <-r.ctx.Done():
			return
		case <-time.After(maxSilence):
		}
		now := r.read.Load() + r.expanded.Load()
		if now == before {
			r.abandon(fmt.Errorf("the registry sent nothing for %s", maxSilence))
		}
		before = now
	}
}

func (repository) has(v1.Descriptor) bool { return true }

func (p repository) document(d v1.Descriptor, into any) error {
	if d.MediaType.IsConfig() {
		stream, err := p.layer(d).open()
		if err != nil {
			return err
		}
		defer stream.Close()
		return decode(stream, d.Digest.String(), into)
	}
	found, err := p.puller.Get(p.ctx, p.name.Digest(d.Digest.String()))
	if err != nil {
		return err
	}
	return decode(bytes.NewReader(found.Manifest), d.Digest.String(), into)
}

func (p repository) layer(d v1.Descriptor) blob {
	digest := d.Digest.String()
	return blob{name: digest, digest: digest, size: d.Size, open: func() (io.ReadCloser, error) {
		layer, err := p.puller.Layer(p.ctx, p.name.Digest(digest))
		if err != nil {
			return nil, err
		}
		return layer.Compressed()
	}}
}

func explainedRefusal(err error) error {
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		switch answer.StatusCode {
		case http.StatusUnauthorized, http.StatusForbidden:
			return fmt.Errorf("the registry refused the login (see docker login), or has no such image: %w", err)
		case http.StatusNotFound:
			return fmt.Errorf("not found in the registry: %w", err)
		}
	}
	return err
}
