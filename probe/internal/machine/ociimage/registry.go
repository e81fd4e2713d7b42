package ociimage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// repository is an image's place in a registry.
type repository struct {
	reader *reader
	name   name.Repository
	puller *remote.Puller
}

func (r *reader) remote(typed string) (manifest, error) {
	reference, err := name.ParseReference(typed)
	if err != nil {
		return manifest{}, errors.New("not the name of an image, which is [REGISTRY/]NAME[:TAG][@DIGEST] in lower case")
	}
	puller, err := remote.NewPuller(remote.WithAuthFromKeychain(authn.DefaultKeychain), remote.WithUserAgent("envcheck"), remote.WithTransport(watched{r}))
	if err != nil {
		return manifest{}, err
	}
	go r.watchForSilence()
	top, err := puller.Get(r.ctx, reference)
	if err != nil {
		return manifest{}, err
	}
	return r.choose(repository{r, reference.Context(), puller}, []v1.Descriptor{{MediaType: top.MediaType, Digest: top.Digest}})
}

// watched counts what a registry sends, and ends a manifest at our limit, which is below the client's own.
type watched struct{ reader *reader }

func (w watched) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := remote.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	w.reader.received.Add(1)
	for request.Response != nil { // back through the redirections
		request = request.Response.Request
	}
	isManifest := path.Base(path.Dir(request.URL.Path)) == "manifests"
	body := &meter{from: response.Body}
	body.check = func(n int) error {
		if w.reader.received.Add(int64(n)); isManifest && body.count > maxDocument {
			return fmt.Errorf("a manifest is %w", errLargeDocument)
		}
		return nil
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
	return response, nil
}

// watchForSilence ends a download that has stalled.
func (r *reader) watchForSilence() {
	heard, before := time.Now(), int64(0)
	for tick := time.Tick(time.Second); time.Since(heard) < maxSilence; {
		select {
		case <-r.ctx.Done():
			return
		case <-tick:
		}
		if now := r.received.Load() + r.expanded.Load(); now != before {
			heard, before = time.Now(), now
		}
	}
	r.abandon(fmt.Errorf("the registry sent nothing for %.0f s, which is the limit", maxSilence.Seconds()))
}

func (repository) has(v1.Descriptor) bool { return true }

func (p repository) document(d v1.Descriptor, into any) error {
	if d.MediaType.IsConfig() {
		stream, err := p.layer(d).open()
		if err != nil {
			return err
		}
		defer stream.Close()
		return p.reader.decode(stream, d.Digest.String(), into)
	}
	found, err := p.puller.Get(p.reader.ctx, p.name.Digest(d.Digest.String()))
	if err != nil {
		return err
	}
	return p.reader.decode(bytes.NewReader(found.Manifest), d.Digest.String(), into)
}

func (p repository) layer(d v1.Descriptor) blob {
	digest := d.Digest.String()
	return blob{name: digest, digest: digest, size: d.Size, open: func() (io.ReadCloser, error) {
		layer, err := p.puller.Layer(p.reader.ctx, p.name.Digest(digest))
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
