package access

import (
	"reflect"
	"testing"
)

// A field that is added to Entry must be added to decodeEntry too.
func TestEachFieldOfAnEntryIsReadBack(t *testing.T) {
	var entry Entry
	var each func(reflect.Value)
	each = func(fields reflect.Value) {
		for i := range fields.NumField() {
			field := fields.Field(i)
			switch field.Kind() {
			case reflect.Struct:
				each(field)
			case reflect.String:
				field.SetString("0123456789ab")
			default:
				field.SetBool(true)
			}
			if got, err := ParseEntry(entryFile, entry.Encode()); got != entry || err != nil {
				t.Errorf("%s: got %+v, %v", entry.Encode(), got, err)
			}
			field.SetZero()
		}
	}
	each(reflect.ValueOf(&entry).Elem())
}
