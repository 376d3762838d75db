package interpret

import (
	"context"
	"database/sql"
	"reflect"
	"sync"
	"unsafe"

	"modernc.org/sqlite"

	"github.com/mentask-go/mentask/forge/internal/stdlib"
)

var setUpSQLite = sync.OnceFunc(func() {
	sqlite.RegisterConnectionHook(func(conn sqlite.ExecQuerierContext, _ string) error {
		_, err := conn.ExecContext(context.Background(), stdlib.SQLiteSetup, nil)
		return err
	})
})

// Package sql promises to keep this reachable (go.dev/issue/67401).
//
//go:linkname convertAssign database/sql.convertAssign
func convertAssign(dest, src any) error

// nullScan returns the method Scan of null, an instance of sql.Null[T].
func nullScan(null reflect.Type) func(unsafe.Pointer, any) error {
	// Releases of Go differ in what a failed scan leaves in Valid.
	var failed sql.Null[int]
	_ = failed.Scan(struct{}{}) // it is meant to fail
	return func(recv unsafe.Pointer, src any) error {
		n := reflect.NewAt(null, recv).Elem()
		if src == nil {
			n.SetZero()
			return nil
		}
		err := convertAssign(n.FieldByName("V").Addr().Interface(), src)
		n.FieldByName("Valid").SetBool(err == nil || failed.Valid)
		return err
	}
}

// nullValue returns its method Value, as a func of type sig.
func nullValue(sig, null reflect.Type) any {
	return reflect.MakeFunc(sig, func(in []reflect.Value) []reflect.Value {
		n := copyAs(in[0], null)
		value, err := sql.Null[any]{V: n.FieldByName("V").Interface(), Valid: n.FieldByName("Valid").Bool()}.Value()
		return []reflect.Value{copyAs(reflect.ValueOf(&value).Elem(), sig.Out(0)), copyAs(reflect.ValueOf(&err).Elem(), sig.Out(1))}
	}).Interface()
}
