"""Seeded random queries over random nested data, compared with DuckDB.

Run a long search with `python -m randomsql --count 100000` in `integration/`.
"""
