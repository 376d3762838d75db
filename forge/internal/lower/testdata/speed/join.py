import csv
import io
import sys


def main(folder: str) -> int:
    with open(folder + "/customers.csv") as f:
        customers = {row[0]: (row[1], row[2]) for row in csv.reader(f)}
    out = io.StringIO()
    w = csv.writer(out, lineterminator="\n")
    totals: dict[str, float] = {}
    with open(folder + "/orders.csv") as f:
        for row in csv.reader(f):
            c = customers.get(row[1])
            if c is None:
                continue
            totals[c[1]] = totals.get(c[1], 0.0) + float(row[2])
            w.writerow([row[0], c[0], c[1], row[2]])
    return len(out.getvalue()) + int(totals["r1"])


print(main(sys.argv[1]))
