"""Prints each finding of a long search, and how the queries have fared so far."""

import argparse
import sys
from collections import Counter

from randomsql.search import QUERIES_PER_LAKE, search


def main() -> int:
    parser = argparse.ArgumentParser(prog="randomsql", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--most", type=int, default=50, help="stop after so many findings")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    end = options.first + options.count
    for first in range(options.first, end, QUERIES_PER_LAKE):
        seeds = range(first, min(first + QUERIES_PER_LAKE, end))
        for finding in search(seeds, tally):
            print(finding, flush=True)
            tally["findings"] += 1
            if tally["findings"] >= options.most:
                return 1
        print(f"before seed {seeds.stop}: {dict(tally)}", flush=True)
    return 1 if tally["findings"] else 0


if __name__ == "__main__":
    sys.exit(main())
