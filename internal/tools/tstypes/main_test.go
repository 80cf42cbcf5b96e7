package main

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

const checkout = "../../.."

func TestModulesTypesAreCurrent(t *testing.T) {
	want, err := generate(checkout, results)
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(checkout + "/packaging/npm/src/generated.ts")
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != want {
		t.Error("packaging/npm/src/generated.ts is not what the Go result types give; run make docs")
	}
}

func TestWhatHasNoExactTypeIsRefused(t *testing.T) {
	type twoKinds struct {
		A plan.Kind  `json:"a"`
		B trail.Kind `json:"b"`
	}
	type untagged struct{ A int }
	type untyped struct {
		A any `json:"a"`
	}
	for want, c := range map[string]config{
		"both called Kind": {names: map[string]reflect.Type{"T": reflect.TypeFor[twoKinds]()}},
		"has no JSON name": {names: map[string]reflect.Type{"T": reflect.TypeFor[untagged]()}},
		"no TypeScript":    {names: map[string]reflect.Type{"T": reflect.TypeFor[untyped]()}},
		"no field T.b":     {fields: map[string]string{"T.b": "string"}},
	} {
		if _, err := generate(checkout, c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
