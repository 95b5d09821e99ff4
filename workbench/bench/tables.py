"""`show_table`, under the name that some of the benchmarks import."""

from workbench.tables import show_table

__all__ = ["show_table"]
