package main

import "testing"

func TestOnlyAStepThatTheConditionUsesMayStandInAHeader(t *testing.T) {
	for statement, want := range map[string]int{
		"if ok {}":                              0,
		"if err := f(); err != nil {}":          0,
		"if r.n, err = f(); r.n > 0 {}":         0,
		"switch n := f(); { case n > 0: }":      0,
		"if see(result); ok {}":                 1,
		"if n++; n > 3 {}":                      1,
		"if r.n = len(list); list == nil {}":    1,
		"if ok {} else if n := f(); other {}":   1,
		"switch see(result); kind { case 1: } ": 1,
	} {
		found, err := check("x.go", "package x\nfunc _() { "+statement+" }")
		if err != nil || len(found) != want {
			t.Errorf("%s: found %q, %v; want %d", statement, found, err, want)
		}
	}
}
