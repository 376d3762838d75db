// Unifies two type terms and prints the substitution.
package type_unifier

import (
	"context"
	"errors"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// a term: a variable name or [constructor, args...]
	Left any `json:"left"`
	// the other term
	Right any `json:"right"`
}

type Term interface{ isTerm() }

type Var string

type Con struct {
	Name string
	Args []Term
}

func (Var) isTerm() {}

func (*Con) isTerm() {}

func term(v any) Term {
	if s, ok := v.(string); ok {
		return Var(s)
	}
	l := v.([]any)
	c := &Con{Name: l[0].(string)}
	for _, a := range l[1:] {
		c.Args = append(c.Args, term(a))
	}
	return c
}

type Subst map[Var]Term

func (s Subst) resolve(t Term) Term {
	switch t := t.(type) {
	case Var:
		if u := s[t]; u != nil {
			return s.resolve(u)
		}
	case *Con:
		c := &Con{Name: t.Name}
		for _, a := range t.Args {
			c.Args = append(c.Args, s.resolve(a))
		}
		return c
	}
	return t
}

func (s Subst) unify(a, b Term) bool {
	a, b = s.resolve(a), s.resolve(b)
	if a == b {
		return true
	}
	if v, ok := a.(Var); ok {
		s[v] = b
		return true
	}
	if _, ok := b.(Var); ok {
		return s.unify(b, a)
	}
	x, y := a.(*Con), b.(*Con)
	return x.Name == y.Name && slices.EqualFunc(x.Args, y.Args, s.unify)
}

func Run(ctx context.Context, in Input) (Subst, error) {
	s := Subst{}
	if !s.unify(term(in.Left), term(in.Right)) {
		return nil, errors.New("type mismatch")
	}
	return s, nil
}
