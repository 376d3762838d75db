package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/astutil"
)

// The language leaves open whether x is read before or after f runs in
// "return x, f()". Programs are written against the compiler, which makes a
// statement's calls first and reads its variables last; SSA construction goes
// left to right. This pass moves the calls to the front of their statement.
//
// An expression has no room for a temporary, so the pass writes marks: calls of
// three made-up functions, which simplify.go removes from the SSA form.
type marks struct {
	pkg  *types.Package
	keep *types.Func // keep(e) evaluates e
	get  *types.Func // get() is the value of the keep with the same Lparen
	then *types.Func // then(keeps..., e) is e
}

type orderer struct {
	*marks
	info  *types.Info
	count token.Pos
}

func fixOrder(s *source) *marks {
	m := &marks{pkg: types.NewPackage("marks", "marks")}
	declare := func(name string) *types.Func {
		fn := types.NewFunc(token.NoPos, m.pkg, name, signature(nil, nil))
		m.pkg.Scope().Insert(fn)
		return fn
	}
	m.keep, m.get, m.then = declare("keep"), declare("get"), declare("then")
	o := &orderer{marks: m, info: s.info}
	initialisers := map[ast.Expr]*types.Initializer{}
	for _, in := range s.info.InitOrder {
		initialisers[in.Rhs] = in
	}
	astutil.Apply(s.files[0], nil, func(c *astutil.Cursor) bool {
		if decl, ok := c.Node().(*ast.GenDecl); ok && decl.Tok == token.VAR && c.Parent() == s.files[0] {
			o.globals(decl, initialisers)
		} else if stmt, ok := c.Node().(ast.Stmt); ok {
			o.statement(c, stmt)
		}
		return true
	})
	return m
}

func (o *orderer) globals(decl *ast.GenDecl, initialisers map[ast.Expr]*types.Initializer) {
	for _, spec := range decl.Specs {
		values := spec.(*ast.ValueSpec).Values
		for i := range values {
			if in := initialisers[values[i]]; in != nil {
				o.orderAlone(&values[i])
				in.Rhs = values[i]
			}
		}
	}
}

func (o *orderer) statement(c *astutil.Cursor, stmt ast.Stmt) {
	var early []ast.Expr
	switch s := stmt.(type) {
	case *ast.AssignStmt:
		if c.Name() == "Comm" || c.Name() == "Assign" || c.Name() == "Init" && s.Tok == token.DEFINE {
			o.orderInPlace(pointers(s.Rhs)...) // must stay an assignment
			return
		}
		o.hoistAll(&early, append(pointers(s.Lhs), pointers(s.Rhs)...))
	case *ast.ExprStmt:
		if c.Name() == "Comm" || c.Name() == "Assign" {
			o.orderAlone(operands(s.X)[0])
			return
		}
		o.hoistInside(&early, s.X)
	case *ast.SendStmt:
		if c.Name() == "Comm" {
			o.orderAlone(&s.Chan)
			o.orderAlone(&s.Value)
			return
		}
		o.hoistAll(&early, []*ast.Expr{&s.Chan, &s.Value})
	case *ast.ReturnStmt:
		o.hoistAll(&early, pointers(s.Results))
	case *ast.IncDecStmt:
		o.hoist(&early, &s.X)
	case *ast.GoStmt:
		o.hoistInside(&early, s.Call)
	case *ast.DeferStmt:
		o.hoistInside(&early, s.Call)
	case *ast.DeclStmt:
		c.Replace(o.declaration(s))
	default:
		o.header(stmt)
	}
	if len(early) > 0 {
		c.Replace(after(early, stmt))
	}
}

// header orders the expressions that a compound statement holds itself.
func (o *orderer) header(stmt ast.Stmt) {
	switch s := stmt.(type) {
	case *ast.IfStmt:
		o.orderAlone(&s.Cond)
	case *ast.ForStmt:
		o.orderAlone(&s.Cond)
	case *ast.SwitchStmt:
		o.orderAlone(&s.Tag)
	case *ast.RangeStmt:
		o.skipArray(s)
		o.orderAlone(&s.X)
	case *ast.CaseClause:
		for i := range s.List {
			o.orderAlone(&s.List[i])
		}
	}
}

// skipArray makes a loop over an array's indexes a loop over its length. The
// language says that the array is then not evaluated, so a nil pointer is harmless.
func (o *orderer) skipArray(s *ast.RangeStmt) {
	n, isArray := arrayLength(o.info.TypeOf(s.X))
	if value, ok := s.Value.(*ast.Ident); !isArray || s.Value != nil && (!ok || value.Name != "_") {
		return
	}
	for node := range ast.Preorder(s.X) {
		_, isCall := node.(*ast.CallExpr)
		if unary, ok := node.(*ast.UnaryExpr); isCall || ok && unary.Op == token.ARROW {
			return
		}
	}
	s.X, s.Value = &ast.BasicLit{ValuePos: s.X.Pos(), Kind: token.INT}, nil
	o.info.Types[s.X] = types.TypeAndValue{Type: intType, Value: constant.MakeInt64(n)}
}

func (o *orderer) declaration(s *ast.DeclStmt) ast.Stmt {
	decl := s.Decl.(*ast.GenDecl)
	if decl.Tok != token.VAR {
		return s
	}
	block := &ast.BlockStmt{}
	for _, spec := range decl.Specs {
		var early []ast.Expr
		o.hoistAll(&early, pointers(spec.(*ast.ValueSpec).Values))
		block.List = append(block.List, after(early, &ast.DeclStmt{Decl: &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{spec}}}))
	}
	return block
}

// after returns a block that evaluates early and then stmt. Names are resolved
// already, so the block changes no scope.
func after(early []ast.Expr, stmt ast.Stmt) ast.Stmt {
	block := &ast.BlockStmt{}
	for _, e := range early {
		block.List = append(block.List, &ast.ExprStmt{X: e})
	}
	block.List = append(block.List, stmt)
	return block
}

// orderAlone orders an expression that is evaluated apart from any other.
func (o *orderer) orderAlone(e *ast.Expr) {
	switch x := ast.Unparen(*e).(type) {
	case nil:
		return
	case *ast.BinaryExpr:
		if isLogical(x) {
			o.orderAlone(&x.X)
			o.orderAlone(&x.Y)
			return
		}
	case *ast.UnaryExpr:
		if x.Op == token.NOT {
			o.orderAlone(&x.X)
			return
		}
	}
	o.orderInPlace(e)
}

// orderInPlace orders a list of expressions by wrapping the first.
func (o *orderer) orderInPlace(list ...*ast.Expr) {
	var early []ast.Expr
	first := list[0]
	if len(list) == 1 {
		o.hoistInside(&early, *first)
	} else {
		o.hoistAll(&early, list)
	}
	if len(early) == 0 {
		return
	}
	if o.mustStayInPlace(*first) {
		first = operands(*first)[0]
	}
	*first = o.mark(o.then, 0, append(early, *first), o.typeOf(*first))
}

// mustStayInPlace reports whether e would change its meaning if it were wrapped or
// moved: it has a comma-ok result, receives, or is the guard of a type switch.
func (o *orderer) mustStayInPlace(e ast.Expr) bool {
	switch x := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		return false
	case *ast.UnaryExpr:
		return x.Op == token.ARROW
	case *ast.TypeAssertExpr:
		if x.Type == nil {
			return true
		}
	}
	_, isTuple := o.info.TypeOf(e).(*types.Tuple)
	return isTuple
}

func (o *orderer) hoistAll(early *[]ast.Expr, list []*ast.Expr) {
	for _, e := range list {
		o.hoist(early, e)
	}
}

// hoist moves to early whatever in e the compiler evaluates early.
func (o *orderer) hoist(early *[]ast.Expr, e *ast.Expr) {
	if o.hoistInside(early, *e) && o.isEarly(*e) {
		o.move(early, e)
	}
}

// hoistInside is hoist for the operands of e. It reports whether e is computed
// at run time.
func (o *orderer) hoistInside(early *[]ast.Expr, e ast.Expr) bool {
	if tv := o.info.Types[e]; e == nil || tv.Value != nil || tv.IsType() {
		return false
	}
	if paren, ok := e.(*ast.ParenExpr); ok {
		return o.hoistInside(early, paren.X)
	}
	for _, operand := range operands(e) {
		switch {
		case o.isSequenced(e):
			o.orderAlone(operand)
		case o.isCopiedToBox(e, operand):
			o.hoistInside(early, *operand)
			o.move(early, operand)
		default:
			o.hoist(early, operand)
		}
	}
	return true
}

func (o *orderer) move(early *[]ast.Expr, e *ast.Expr) {
	o.count++
	*early = append(*early, o.mark(o.keep, o.count, []ast.Expr{*e}, types.Typ[types.Bool]))
	*e = o.mark(o.get, o.count, nil, o.typeOf(*e))
}

func (o *orderer) typeOf(e ast.Expr) types.Type { return types.Default(o.info.TypeOf(e)) }

func (o *orderer) mark(fn *types.Func, id token.Pos, args []ast.Expr, result types.Type) ast.Expr {
	var params []types.Type
	for _, arg := range args {
		params = append(params, members(o.typeOf(arg))...)
	}
	name := ast.NewIdent(fn.Name())
	call := &ast.CallExpr{Fun: name, Lparen: id, Args: args}
	o.info.Uses[name] = fn
	o.info.Types[name] = types.TypeAndValue{Type: signature(params, members(result))}
	o.info.Types[call] = types.TypeAndValue{Type: result}
	return call
}
