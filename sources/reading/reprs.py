"""Lists and objects in a table's cells, which pandas writes as Python shows them and not as JSON."""

from typing import Any

from failtrail.sources.reading.literals import literal
from failtrail.sources.reading.records import embedded


def structured(cell: Any) -> Any:
    """The list or object that a cell holds in either notation; anything else as it is."""
    value = embedded(cell)
    if not isinstance(value, str) or not value.startswith(("{'", "['", '["', "[{", '{"', "[(", "[[")):
        return value
    return value if (found := literal(value)) is None else found
