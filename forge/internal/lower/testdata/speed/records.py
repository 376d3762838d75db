import json
import sys


def main(folder: str) -> int:
    with open(folder + "/records.json") as f:
        records = json.load(f)
    by_tag: dict[str, list[object]] = {}
    for r in records:
        for tag in r["tags"]:
            if r["open"]:
                by_tag.setdefault(tag, []).append(r)
    return len(json.dumps(by_tag, separators=(",", ":")))


print(main(sys.argv[1]))
