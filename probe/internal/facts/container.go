package facts

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"envcheck/probe/env"
)

// Requirements returns what an image's variables demand of its host, or nil.
func Requirements(variables map[string]string, origin func(variable string) env.Origin) *env.Container {
	var c env.Container
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		// The JetPack ones list mounts, and are no conditions.
		isCondition := strings.HasPrefix(name, "NVIDIA_REQUIRE_") && !strings.HasPrefix(name, "NVIDIA_REQUIRE_JETPACK")
		if value := strings.TrimSpace(variables[name]); isCondition && value != "" {
			c.Requirements = append(c.Requirements, env.Requirement{Variable: name, Value: value, Origin: origin(name)})
		}
	}
	if c.Requirements == nil {
		return nil
	}
	c.RequireDisabled, _ = strconv.ParseBool(variables["NVIDIA_DISABLE_REQUIRE"]) // the runtime too takes any other word for false
	return &c
}
