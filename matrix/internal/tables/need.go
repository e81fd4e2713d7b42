package tables

import (
	"strings"
	"sync"
)

// needCache keeps the answers of NeedOn, since a search for a fix asks again and again.
type needCache struct {
	sync.Mutex
	answers map[needKey]needAnswer
}

type needKey struct {
	on, version, channel string
	target               Target
}

type needAnswer struct {
	need   *Need
	wanted string
}

// NeedOn returns what one version needs of another thing, or nil. An empty channel fits every Need.
func (p *Package) NeedOn(other, ownVersion, channel string, target Target) (*Need, string) {
	if !p.HasNeedOn(other) {
		return nil, ""
	}
	key := needKey{other, ownVersion, channel, target}
	p.needs.Lock()
	defer p.needs.Unlock()
	known, ok := p.needs.answers[key]
	if !ok {
		if p.needs.answers == nil {
			p.needs.answers = map[needKey]needAnswer{}
		}
		known.need, known.wanted = p.findNeed(other, ownVersion, channel, target)
		p.needs.answers[key] = known
	}
	return known.need, known.wanted
}

func (p *Package) findNeed(other, ownVersion, channel string, target Target) (*Need, string) {
	for _, need := range p.Needs {
		if need.On != other || !target.In(need.Platform) || channel != "" && !need.Channel.Admits(channel) {
			continue
		}
		if wanted, ok := Pick(need.Ranges, ownVersion); ok {
			return need, strings.ReplaceAll(wanted, "{version}", ownVersion)
		}
	}
	return nil, ""
}
