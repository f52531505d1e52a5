"""Documents, tables, mail, meetings and scans, from a folder or handed over one at a time."""

from connectors.files.folder import FolderReader, folder_feed
from connectors.files.formats import MAX_FILE_BYTES, VERSION, is_supported, read_file
from connectors.files.scans import UNREAD_SCANS

__all__ = [
    "MAX_FILE_BYTES",
    "UNREAD_SCANS",
    "VERSION",
    "FolderReader",
    "folder_feed",
    "is_supported",
    "read_file",
]
