import sys


def main(folder: str) -> int:
    by_path: dict[str, list[int]] = {}
    by_status: dict[int, int] = {}
    with open(folder + "/access.log") as lines:
        for line in lines:
            fields = line.split()
            if len(fields) < 7:
                continue
            status, ms = int(fields[4]), int(fields[5].removesuffix("ms"))
            by_status[status] = by_status.get(status, 0) + 1
            s = by_path.get(fields[3])
            if s is None:
                s = by_path[fields[3]] = [0, 0, 0]
            s[0] += 1
            s[1] += ms
            if ms > s[2]:
                s[2] = ms
    return by_status[500] + sum(total // count + slowest for count, total, slowest in by_path.values())


print(main(sys.argv[1]))
