import ast

FUNCTION = "def f(a, b):\n for x in g(a):\n  if x > b and h(x, 1):\n   a = m.n(x + 2)\n"


def main() -> int:
    tree = ast.parse(FUNCTION * 200)
    calls: dict[str, int] = {}
    branches = longest = 0
    for _ in range(50):
        for n in ast.walk(tree):
            if isinstance(n, ast.FunctionDef):
                longest = max(longest, len(n.body))
            elif isinstance(n, (ast.If, ast.While, ast.For, ast.BoolOp)):
                branches += 1
            elif isinstance(n, ast.Call):
                if isinstance(n.func, ast.Name):
                    calls[n.func.id] = calls.get(n.func.id, 0) + 1
                elif isinstance(n.func, ast.Attribute):
                    calls[n.func.attr] = calls.get(n.func.attr, 0) + 1
    return calls["g"] + calls["n"] + branches + longest


print(main())
