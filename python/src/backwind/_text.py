"""Tables for the terminal."""

import pandas as pd


def as_text(table: pd.DataFrame, most_rows: int | None = 60) -> str:
    """Every column, where pandas would drop the middle ones to fit a long label."""
    return str(table.to_string(max_rows=most_rows, float_format="{:.6g}".format, na_rep=""))
