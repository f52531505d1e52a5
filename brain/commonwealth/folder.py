"""A Commonwealth folder: reading its notes, and writing ours without harming other files."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, TypeAdapter, ValidationError

from policies.commonwealth.validation import FOLDERS, STAGING, UNENTERED, NoteFile, read_note
from policies.errors import SaysoError, UnavailableError
from policies.reader import Failed
from policies.text import digest

MAX_NOTE_BYTES = 2 << 20
"""A meeting carries its whole transcript."""

_PROJECTS = ".commonwealth/projects.json"
_WRITTEN = ".commonwealth/sayso-export.json"
"""The fingerprint of each file that an export wrote. Only those may be replaced or removed."""
_SCHEMA_VERSION = 2
_IGNORED = "index/ staging/ .commonwealth/sync.lock *.db *.db-shm *.db-wal .DS_Store".split()


class _Project(BaseModel):
    sources: list[str] = []


def read_notes(root: Path) -> Iterator[NoteFile | Failed]:
    """Each note, canon before staged, or why it cannot be read. No link is followed."""
    unlisted: list[OSError] = []
    for top in filter(Path.is_dir, (root, root / STAGING)):
        for folder, inner, names in os.walk(top, onerror=unlisted.append):
            inner[:] = sorted(set(inner) - UNENTERED)
            if Path(folder).name in FOLDERS.values():
                notes = (name for name in names if name.endswith(".md") and name != "INDEX.md")
                yield from (_read(root, Path(folder, name)) for name in sorted(notes))
    for error in unlisted:
        yield Failed(os.path.relpath(error.filename, root), f"It cannot be read: {error.strerror}.")


def read_projects(root: Path) -> dict[str, str]:
    """The project that lists each source, by the source in lower case."""
    if not (root / _PROJECTS).is_file():
        return {}
    try:
        listed = TypeAdapter(dict[str, _Project]).validate_json(_text(root / _PROJECTS))
    except (ValidationError, SaysoError):
        raise SaysoError(f"{root / _PROJECTS} is not valid. Mend or remove it.") from None
    return {source.casefold(): name for name, each in listed.items() for source in each.sources}


def write_notes(root: Path, wanted: Mapping[str, str]) -> tuple[int, list[Failed]]:
    """Replace the earlier export with these files, given by path.

    Returns how many files were removed, and a failure for each foreign file that was in the way.
    """
    (root / ".commonwealth").mkdir(exist_ok=True)
    with _locked(root):
        _scaffold(root)
        ours = _written(root)
        found = {path: _fingerprint(root, root / path) for path in sorted({*ours, *wanted})}
        fresh = {path: digest(markdown) for path, markdown in wanted.items()}
        free = [path for path, held in found.items() if _is_free(held, ours.get(path, []))]
        foreign = {path for path in found.keys() - free if found[path] != fresh.get(path)}
        kept = {path: ours[path] for path in ours.keys() - free}
        # Record the files first, so that the next export knows them if this one is cut short.
        _record(root, kept | {path: [found[path] or "", fresh.get(path, "")] for path in free})
        gone = [path for path in free if path not in wanted and found[path]]
        for path in gone:
            _remove(root, path)
        for path in free:
            if path in wanted and found[path] != fresh[path]:
                _write(root / path, wanted[path])
        _record(root, kept | {path: [fresh[path]] for path in free if path in wanted})
    reason = "Sayso did not write the file that is there, so left it. Move it and export again."
    return len(gone), [Failed(path, reason) for path in sorted(foreign)]


def _read(root: Path, path: Path) -> NoteFile | Failed:
    inside = PurePosixPath(path.relative_to(root))
    try:
        return read_note(inside, _text(path))
    except SaysoError as error:
        return Failed(str(inside), str(error))


def _text(path: Path) -> str:
    try:
        if path.resolve() != path or not path.is_file():
            raise SaysoError("It is a link, or not a regular file.")
        if path.stat().st_size > MAX_NOTE_BYTES:
            raise SaysoError(f"It is over {MAX_NOTE_BYTES >> 20} MB.")
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise SaysoError("It is not UTF-8. Save it as that.") from None
    except (OSError, RuntimeError) as error:
        raise SaysoError(f"It cannot be read: {type(error).__name__}.") from None


def _fingerprint(root: Path, path: Path) -> str | None:
    """A file's digest, None if there is no file, or "" for a link or an unreadable file."""
    if os.path.realpath(path) != str(path) or not path.is_relative_to(root):
        return ""
    if not path.exists():
        return None
    try:
        return digest(_text(path))
    except SaysoError:
        return ""


def _is_free(held: str | None, ours: list[str]) -> bool:
    return held is None or held in filter(None, ours)


def _written(root: Path) -> dict[str, list[str]]:
    if not (root / _WRITTEN).exists():
        return {}
    try:
        return TypeAdapter(dict[str, list[str]]).validate_json((root / _WRITTEN).read_bytes())
    except ValidationError:
        raise SaysoError(f"{root / _WRITTEN} is damaged. Export to a new folder.") from None


def _record(root: Path, written: Mapping[str, list[str]]) -> None:
    _write(root / _WRITTEN, json.dumps(written, indent=2, sort_keys=True) + "\n")


def _scaffold(root: Path) -> None:
    """Commonwealth takes its defaults for whatever the config leaves out."""
    config = {"name": root.name, "schemaVersion": _SCHEMA_VERSION, "remotes": [], "curation": {}}
    files = {
        ".commonwealth/schema-version": [str(_SCHEMA_VERSION)],
        ".commonwealth/config.json": [json.dumps(config, indent=2)],
        ".gitignore": _IGNORED,
        ".gitattributes": ["COMMONWEALTH.md merge=union", "**/INDEX.md merge=union"],
    }
    for name, lines in files.items():
        if not os.path.lexists(root / name):
            _write(root / name, "\n".join(lines) + "\n")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(".sayso-draft")
    draft.unlink(missing_ok=True)
    draft.write_bytes(text.encode())
    draft.replace(path)


def _remove(root: Path, path: str) -> None:
    """The folders that it leaves empty go too: they bear a project's name."""
    (root / path).unlink()
    with suppress(OSError):
        for folder in Path(path).parents[:-1]:
            (root / folder).rmdir()


@contextmanager
def _locked(root: Path) -> Iterator[None]:
    """Commonwealth's own lock, which holds a process id and lapses with that process."""
    lock = root / ".commonwealth/sync.lock"
    try:
        with suppress(FileNotFoundError, PermissionError):
            os.kill(int(lock.read_text()), 0)
    except (ProcessLookupError, ValueError, OverflowError):
        lock.unlink()
    try:
        with lock.open("x") as held:
            held.write(f"{os.getpid()}\n")
    except FileExistsError:
        raise UnavailableError(f"Another process holds {lock}. Try again when it ends.") from None
    try:
        yield
    finally:
        lock.unlink()
