package sandbox

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// setEnv points HOME, caches and temporary files at folders that can be written, and
// keeps the model's key from a client.
func (r *Rules) setEnv() {
	tmp := r.disk.Real(temporaryDir())
	underTmp := slices.ContainsFunc(r.roots, func(root string) bool { return within(root, r.disk.Real("/tmp")) })
	if underTmp || !r.granted(tmp, Write) {
		dir := cmp.Or(
			r.folder(r.own.dir, "tmp"),
			r.folder(r.own.dir, "cache"),
			r.folder(r.home, "scratch"),
			r.folder(r.own.dir, layout.ShellHome),
			r.folder("/var", "tmp"),
		)
		if dir != "" {
			tmp = dir
			r.setVariable("TMPDIR", tmp)
		}
	}
	cache := cmp.Or(
		r.folder(r.own.dir, "cache"),
		r.folder(r.home, "scratch/cache"),
		r.folder(r.own.dir, layout.ShellHome+"/.cache"),
		tmp+"/sitedesk-cache-"+strconv.Itoa(os.Geteuid()),
	)
	r.setVariable("npm_config_cache", cache+"/npm")
	if !r.client {
		r.setVariable("XDG_CACHE_HOME", cache)
		return
	}
	// Programs must look in the private home, where the rows from ~ show too.
	r.setVariable("HOME", r.ShellHome())
	r.setVariable(layout.UserHomeVariable, realHome())
	if slices.ContainsFunc(r.openings, func(o Opening) bool { return within(o.InHome, ".cache") }) {
		cache = r.ShellHome() + "/.cache"
	}
	r.setVariable("XDG_CACHE_HOME", cache)
	for _, name := range [...]string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"} {
		if os.Getenv(name) != "" {
			r.Unset = append(r.Unset, name)
		}
	}
	r.Unset = append(r.Unset, modelKeys(os.Environ())...)
}

func (r *Rules) setVariable(name, value string) {
	r.Env = slices.DeleteFunc(r.Env, func(set string) bool { return strings.HasPrefix(set, name+"=") })
	r.Env = append(r.Env, name+"="+value)
}

// folder is the path of a name in dir if it can be written, or else "".
func (r *Rules) folder(dir, name string) string {
	if dir == "" || !r.granted(r.disk.Real(dir+"/"+name), Write) {
		return ""
	}
	return dir + "/" + name
}

// environment is this process's, with some variables set and others left out. npm reads its own in any case.
func environment(set, unset []string) []string {
	kept := slices.DeleteFunc(os.Environ(), func(old string) bool {
		name, _, _ := strings.Cut(old, "=")
		if strings.EqualFold(name, "npm_config_cache") {
			name = "npm_config_cache"
		}
		return slices.Contains(unset, name) ||
			slices.ContainsFunc(set, func(s string) bool { return strings.HasPrefix(s, name+"=") })
	})
	return append(kept, set...)
}
