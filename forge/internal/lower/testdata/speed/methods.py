class Number:
    def __init__(self, value: int) -> None:
        self.value = value

    def eval(self, x: int) -> int:
        return self.value


class Variable:
    def eval(self, x: int) -> int:
        return x


class Sum:
    def __init__(self, left: "Node", right: "Node") -> None:
        self.left, self.right = left, right

    def eval(self, x: int) -> int:
        return (self.left.eval(x) + self.right.eval(x)) % 1009


Node = Number | Variable | Sum


def build(depth: int, seed: int) -> Node:
    if depth > 0:
        return Sum(build(depth - 1, seed * 3 + 1), build(depth - 1, seed + 2))
    return Variable() if seed % 3 == 0 else Number(seed % 10)


tree = build(13, 1)
print(sum(tree.eval(x) for x in range(60)))
