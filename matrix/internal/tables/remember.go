package tables

// Remember keeps what find returns for a key, since a search for a fix asks again and again.
func Remember[K comparable, V any](p *Package, key K, find func() V) V {
	known, ok := p.remembered.Load(key)
	if !ok {
		known, _ = p.remembered.LoadOrStore(key, find())
	}
	return known.(V)
}
