package testenv

import (
	"flag"
	"strconv"
	"testing"
)

// shortDivisor is what rapid divides its number of cases by under -short.
const shortDivisor = 5

// SeedProperties gives a package's property tests a seed and a number of cases, unless
// -rapid.seed or -rapid.checks names another. TestMain calls it.
func SeedProperties(seed, cases int) {
	flag.Parse()
	// Here -short only leaves out the long tests, so the others keep all their cases.
	if testing.Short() {
		cases *= shortDivisor
	}
	defaults := map[string]string{
		"rapid.seed":       strconv.Itoa(seed),
		"rapid.checks":     strconv.Itoa(cases),
		"rapid.nofailfile": "true",
	}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}
