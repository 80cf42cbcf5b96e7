package main

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
)

const header = `// Code generated from the Go result types by internal/tools/tstypes. DO NOT EDIT.

/** Any JSON value. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
`

// config says which types to declare.
type config struct {
	names  map[string]reflect.Type // by their names in TypeScript; any other type keeps its Go name
	fields map[string]string       // the TypeScript of an "Interface.key" whose Go type says too little
}

type generator struct {
	typeNames    map[reflect.Type]string
	fields       map[string]string // those not yet met
	checkout     string
	sources      map[string]source
	declared     map[string]reflect.Type
	declarations map[string]string
	errs         []error
}

// generate declares the named types, and every type that their JSON holds.
func generate(checkout string, c config) (string, error) {
	g := &generator{
		checkout: checkout, typeNames: map[reflect.Type]string{}, fields: maps.Clone(c.fields),
		sources: map[string]source{}, declared: map[string]reflect.Type{}, declarations: map[string]string{},
	}
	for name, t := range c.names {
		g.typeNames[t] = name
	}
	for _, t := range c.names {
		g.expression(t)
	}
	for field := range g.fields {
		g.failf("there is no field %s", field)
	}
	out := header
	for _, name := range slices.Sorted(maps.Keys(g.declarations)) {
		out += "\n" + g.declarations[name]
	}
	return out, errors.Join(g.errs...)
}

func (g *generator) failf(format string, args ...any) {
	g.errs = append(g.errs, fmt.Errorf(format, args...))
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

// expression is the TypeScript for what encoding/json makes of a type. It takes
// slices and maps never to be nil, which the module's test checks on real output.
func (g *generator) expression(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return g.expression(t.Elem())
	case implements[encoding.TextMarshaler](t):
		return "string"
	case implements[json.Marshaler](t):
		return "Json"
	case kind == reflect.Bool:
		return "boolean"
	case kind >= reflect.Int && kind <= reflect.Float64:
		return "number"
	case kind == reflect.String && len(g.sourceOf(t).constants[t.Name()]) > 0:
		return g.declare(t, g.union)
	case kind == reflect.String:
		return "string"
	case kind == reflect.Slice:
		return g.expression(t.Elem()) + "[]"
	case kind == reflect.Map:
		return "Partial<Record<" + g.expression(t.Key()) + ", " + g.expression(t.Elem()) + ">>"
	case kind == reflect.Struct && t.Name() != "":
		return g.declare(t, g.structure)
	}
	g.failf("%v has no TypeScript form", t)
	return "never"
}

func (g *generator) declare(t reflect.Type, body func(name string, t reflect.Type) string) string {
	name := cmp.Or(g.typeNames[t], t.Name())
	if other := g.declared[name]; other == nil {
		g.declared[name] = t
		g.declarations[name] = comment(g.sourceOf(t).comments[t.Name()], t.Name(), name, "") + body(name, t)
	} else if other != t {
		g.failf("%v and %v are both called %s; name one in main.go", other, t, name)
	}
	return name
}

func (g *generator) union(name string, t reflect.Type) string {
	out := "export type " + name + " ="
	for _, value := range g.sourceOf(t).constants[t.Name()] {
		out += "\n  | " + jsonedit.Marshal(value)
	}
	return out + ";\n"
}

func (g *generator) structure(name string, t reflect.Type) string {
	return "export interface " + name + " {\n" + g.members(name, t, map[string]bool{}) + "}\n"
}

// members lists a struct's keys. As in encoding/json, its own hide those of a struct that it embeds.
func (g *generator) members(name string, t reflect.Type, hidden map[string]bool) (out string) {
	taken := maps.Clone(hidden)
	for f := range t.Fields() {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		taken[key] = true
	}
	for f := range t.Fields() {
		key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && key == "" && f.Type.Kind() == reflect.Struct:
			out += g.members(name, f.Type, taken)
		case !f.IsExported() || key == "-":
		case key == "":
			g.failf("%v.%s has no JSON name", t, f.Name)
		case !hidden[key]:
			typ, optional := cmp.Or(g.fields[name+"."+key], g.expression(f.Type)), ""
			delete(g.fields, name+"."+key)
			if strings.Contains(options, "omit") {
				optional = "?"
			} else if f.Type.Kind() == reflect.Pointer && typ != "Json" {
				typ += " | null"
			}
			out += comment(g.sourceOf(t).comments[t.Name()+"."+f.Name], f.Name, key, "  ") + "  " + key + optional + ": " + typ + ";\n"
		}
	}
	return out
}

// comment turns a Go comment, which may start with the Go name, into JSDoc.
func comment(text, goName, name, indent string) string {
	if rest, ok := strings.CutPrefix(text, goName+" "); ok {
		text = name + " " + rest
	}
	text = strings.Join(strings.Fields(text), " ")
	if text == "" {
		return ""
	}
	return indent + "/** " + strings.NewReplacer("*/", `*\/`, " nil ", " null ").Replace(" " + text)[1:] + " */\n"
}
