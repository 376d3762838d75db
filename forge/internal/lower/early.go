package lower

import (
	"go/ast"
	"go/token"
	"go/types"
)

// isEarly reports whether the compiler evaluates e before it reads the
// variables of e's statement.
func (o *orderer) isEarly(e ast.Expr) bool {
	t := o.info.TypeOf(e)
	if _, isTuple := t.(*types.Tuple); t == nil || isTuple && o.mustStayInPlace(e) {
		return false
	}
	switch x := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		if o.info.Types[x.Fun].IsType() {
			return is[*types.Slice](t) && hasInfo(o.info.TypeOf(x.Args[0]), types.IsString)
		}
		return true
	case *ast.UnaryExpr:
		return x.Op == token.ARROW
	case *ast.TypeAssertExpr:
		return !is[*types.Pointer](t) && !is[*types.Map](t) && !is[*types.Chan](t) && !is[*types.Signature](t)
	case *ast.SliceExpr:
		return true
	}
	return o.isSequenced(ast.Unparen(e))
}

// isSequenced reports whether each operand of e is finished before the next is begun.
func (o *orderer) isSequenced(e ast.Expr) bool {
	switch x := e.(type) {
	case *ast.BinaryExpr:
		return isLogical(x)
	case *ast.CompositeLit:
		return is[*types.Map](o.info.TypeOf(x))
	}
	return false
}

func isLogical(e *ast.BinaryExpr) bool { return e.Op == token.LAND || e.Op == token.LOR }

// isCopiedToBox reports whether operand is passed by e as an interface in a way
// that needs its address, which it lacks: the compiler then copies it early.
func (o *orderer) isCopiedToBox(e ast.Expr, operand *ast.Expr) bool {
	tv := o.info.Types[*operand]
	if tv.Type == nil || tv.Value != nil || !tv.IsValue() || tv.Addressable() {
		return false
	}
	switch t := tv.Type.Underlying().(type) {
	case *types.Struct, *types.Array:
	case *types.Basic:
		if t.Info()&(types.IsBoolean|types.IsComplex) == 0 && t.Kind() != types.Int8 && t.Kind() != types.Uint8 {
			return false
		}
	default:
		return false
	}
	wanted := o.wantedType(e, operand)
	return wanted != nil && types.IsInterface(wanted)
}

// wantedType returns the type of the parameter or slice element that operand is for.
func (o *orderer) wantedType(e ast.Expr, operand *ast.Expr) types.Type {
	switch x := e.(type) {
	case *ast.CompositeLit:
		if slice, ok := o.info.TypeOf(x).Underlying().(*types.Slice); ok {
			return slice.Elem()
		}
	case *ast.CallExpr:
		sig, ok := o.info.TypeOf(x.Fun).Underlying().(*types.Signature)
		if !ok || o.info.Types[x.Fun].IsType() {
			return nil
		}
		last := sig.Params().Len() - 1
		for i := range min(len(x.Args), last+1) {
			if operand == &x.Args[i] && (i < last || !sig.Variadic()) {
				return sig.Params().At(i).Type()
			}
		}
		if sig.Variadic() && operand != &x.Fun {
			if slice, ok := sig.Params().At(last).Type().(*types.Slice); ok {
				return slice.Elem()
			}
		}
	}
	return nil
}

// operands returns where the operands of e are held, in source order.
func operands(e ast.Expr) []*ast.Expr {
	switch x := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return []*ast.Expr{&x.X}
	case *ast.StarExpr:
		return []*ast.Expr{&x.X}
	case *ast.UnaryExpr:
		return []*ast.Expr{&x.X}
	case *ast.TypeAssertExpr:
		return []*ast.Expr{&x.X}
	case *ast.BinaryExpr:
		return []*ast.Expr{&x.X, &x.Y}
	case *ast.IndexExpr:
		return []*ast.Expr{&x.X, &x.Index}
	case *ast.SliceExpr:
		return []*ast.Expr{&x.X, &x.Low, &x.High, &x.Max}
	case *ast.CallExpr:
		return append([]*ast.Expr{&x.Fun}, pointers(x.Args)...)
	case *ast.CompositeLit:
		var list []*ast.Expr
		for i, element := range x.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				list = append(list, &pair.Key, &pair.Value)
			} else {
				list = append(list, &x.Elts[i])
			}
		}
		return list
	}
	return nil
}

func pointers(list []ast.Expr) []*ast.Expr {
	all := make([]*ast.Expr, len(list))
	for i := range list {
		all[i] = &list[i]
	}
	return all
}
