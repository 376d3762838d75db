class Number:
    def __init__(self, value: int) -> None:
        self.value = value


class Variable:
    def __init__(self, name: str) -> None:
        self.name = name


class Binary:
    def __init__(self, op: str, left: object, right: object) -> None:
        self.op, self.left, self.right = op, left, right


def build(depth: int, seed: int) -> object:
    if depth > 0:
        return Binary("+*"[seed % 2], build(depth - 1, seed * 3 + 1), build(depth - 1, seed + 2))
    return Variable("x") if seed % 3 == 0 else Number(seed % 10)


def evaluate(n: object, env: dict[str, int]) -> int:
    if isinstance(n, Number):
        return n.value
    if isinstance(n, Variable):
        return env[n.name]
    if isinstance(n, Binary):
        left, right = evaluate(n.left, env), evaluate(n.right, env)
        return (left + right) % 1009 if n.op == "+" else left * right % 1009
    raise TypeError("unknown node")


tree = build(13, 1)
print(sum(evaluate(tree, {"x": x}) for x in range(60)))
