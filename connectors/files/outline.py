"""What connecting a folder would read, and the parts of it that a person names."""

import os
from pathlib import Path

from connectors.files.formats import is_supported
from connectors.files.walk import printable, refs_of, walk
from policies.connectors import FOLDER
from policies.errors import NotFoundError
from policies.reader import Connection, ConnectionPart, Outline


def outline(connection: Connection) -> Outline:
    """The readable files, each after the folders that hold it. No file is opened."""
    root = Path(connection.target).resolve()
    listing = walk(root, connection.skips)
    since = connection.since
    paths = {
        path: None
        for file in listing.files
        if is_supported(file.path.name) and not (since and file.modified.date() < since)
        for inside in [file.path.relative_to(root)]
        for path in (*inside.parents[-2::-1], inside)
        if path.parts
    }
    parts = [
        ConnectionPart(FOLDER.ref(printable(root / path)), printable(path), depth=len(path.parts))
        for path in paths
    ]
    return Outline(parts, complete=not listing.unlisted)


def find_part(connection: Connection, given: str) -> ConnectionPart:
    """A file or folder, by its path from the connected folder or from the working directory."""
    root, path = Path(connection.target).resolve(), Path(given).expanduser()
    for found in map(Path, map(os.path.realpath, (root / path, path))):
        if root in found.parents and found.exists():
            ref, *aliases = refs_of(found, found.stat())
            return ConnectionPart(ref, printable(found.relative_to(root)), tuple(aliases))
    raise NotFoundError(f"There is no {given} inside {connection.name}. Check the path.")
