"""Documents, slides and workbooks."""

from connectors.files.office.documents import read_odt, read_rtf, read_word
from connectors.files.office.slides import read_slides
from connectors.files.office.workbooks import read_workbook

__all__ = ["read_odt", "read_rtf", "read_slides", "read_word", "read_workbook"]
