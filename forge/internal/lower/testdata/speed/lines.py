import sys


def main(folder: str) -> int:
    failures: dict[str, int] = {}
    with open(folder + "/access.log") as lines:
        for line in lines:
            _, _, rest = line.partition(" GET ")
            path, _, rest = rest.partition(" ")
            if rest.startswith("5"):
                failures[path] = failures.get(path, 0) + 1
    return len(failures)


print(main(sys.argv[1]))
