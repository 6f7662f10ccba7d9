"""Prints each finding of a long search, then how the queries fared."""

import argparse
import sys
from collections import Counter

from randomsql.search import search


def main() -> int:
    parser = argparse.ArgumentParser(prog="randomsql", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--most", type=int, default=50, help="stop after so many findings")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    for finding in search(range(options.first, options.first + options.count), tally):
        print(finding, flush=True)
        tally["findings"] += 1
        if tally["findings"] >= options.most:
            break
    print(dict(tally))
    return 1 if tally["findings"] else 0


if __name__ == "__main__":
    sys.exit(main())
