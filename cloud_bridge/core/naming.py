"""The record of a name that a wearer gives to a product, and the fact that it is stored as."""

from dataclasses import dataclass

_FACT_BEGINS = "The product with barcode {} is "


@dataclass(frozen=True)
class Naming:
    """A name for the thing in view, with the number of its barcode if one could be read."""

    name: str
    barcode: str | None

    @property
    def fact(self) -> str:
        return _FACT_BEGINS.format(self.barcode) + self.name


def name_in_fact(fact: str, barcode: str) -> str | None:
    """The name that a stored fact gives to the product with this barcode, if it gives one."""
    beginning = _FACT_BEGINS.format(barcode)
    return fact.removeprefix(beginning) if fact.startswith(beginning) else None
