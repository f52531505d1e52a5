"""Numbers as Excel's formats show them, in cells and in charts."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import lru_cache

from connectors.files.office.package import Package

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|([$€£¥₹])|[_*].|\[[^\]]*\]')
"""The groups hold what is shown: quoted or escaped text, and a currency. "_€" is only a gap."""
_SCALED = re.compile(r"[0#],+(?![0#,])")
_SIGN = re.compile(r"[A-Z]{0,2}[$€£¥₹]")


def shown(value: object, number_format: str) -> str:
    """A value with as much of its format as changes its meaning: percent, unit and zeros."""
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, timedelta):
        return _duration(value, number_format.lower())
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if "%" in _TOKEN.sub("", number_format):
        return f"{value * 100:.15g}%"
    if set(number_format) == {"0"}:
        return f"{value:0{len(number_format)}.15g}"
    number = str(value) if isinstance(value, int) else f"{value:.15g}"
    before, after = _units(number_format)
    return f"{before}{number}{after}"


def format_charts(package: Package) -> None:
    """Write each chart's figures as they are shown, or a date would read as 46388."""
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    for name in package.charts():
        chart = package.parse(name)
        from_1904 = any(flag.get("val") in ("1", "true") for flag in chart.iter("{*}date1904"))
        for figures in chart.iter("{*}numCache"):
            number_format = figures.findtext("{*}formatCode") or "General"
            for figure in figures.iter("{*}v"):
                with suppress(ValueError, OverflowError):  # An error such as #N/A stays as it is.
                    value: object = float(figure.text or "")
                    if is_date_format(number_format):
                        value = from_excel(
                            float(figure.text), MAC_EPOCH if from_1904 else WINDOWS_EPOCH
                        )
                    figure.text = shown(value, number_format)
        package.amend(name, chart)


@lru_cache(maxsize=256)
def _units(number_format: str) -> tuple[str, str]:
    """What to write before and after a number, such as "R$" or " days"."""
    positive = number_format.partition(";")[0]
    digits = _TOKEN.sub("", positive)
    unit = "".join(map("".join, _TOKEN.findall(positive))).strip(" .\xa0")
    if _SCALED.search(digits):
        # The number is written in full, so the "k" of a format in thousands would multiply it.
        unit = found[0] if (found := re.search(r"[$€£¥₹]|\b[A-Z]{3}\b", unit)) else ""
    if _SIGN.fullmatch(unit):
        return unit, ""
    has_meaning = re.search(r"[^\W\d]|[%$€£¥₹]", unit) and re.search("[0#]|General", digits)
    return "", f" {unit}" if has_meaning else ""


def _duration(value: timedelta, number_format: str) -> str:
    """Elapsed time in the largest unit that its format names, as in 37:30."""
    sign, total = "-" * (value < timedelta()), round(abs(value.total_seconds()))
    minutes, seconds = divmod(total, 60)
    if "[s" in number_format:
        return f"{sign}{total}"
    largest = f"{minutes}" if "[m" in number_format else f"{minutes // 60}:{minutes % 60:02}"
    return f"{sign}{largest}:{seconds:02}" if seconds or ":s" in number_format else sign + largest
