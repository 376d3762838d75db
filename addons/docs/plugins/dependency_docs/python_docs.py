"""Prints the installed version of a package, then its documentation or that of one name in it."""

import pydoc
import sys
from importlib import metadata


def spelling(name: str) -> str:
    return name.lower().replace("_", "-").replace(".", "-")


def main(package: str, symbol: str) -> None:
    owners = metadata.packages_distributions()
    module = package
    if package.split(".")[0] not in owners:
        modules = [m for m, names in owners.items() if spelling(package) in map(spelling, names)]
        module = min(modules, key=lambda m: (m.startswith("_"), len(m)), default=package)
    if pydoc.locate(module) is None:
        sys.exit(f"{package} is not installed for {sys.executable}")
    versions = [f"{name} {metadata.version(name)}" for name in sorted(set(owners.get(module.split(".")[0], [])))]
    heading = ", ".join(versions) or f"{module}, of no distribution, in Python {sys.version.split()[0]}"
    found = pydoc.locate(f"{module}.{symbol}" if symbol else module)
    if found is None:
        sys.exit(f"{heading} has no {symbol}; leave the symbol out to see what it has")
    print(heading, pydoc.plaintext.document(found), sep="\n\n")


main(*sys.argv[1:])
