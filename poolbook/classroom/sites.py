"""Undoing the renaming that school sites apply to submitted files.

- Moodle: ``Full Name_123_assignsubmission_file/lab.ipynb``, or flat, with ``_`` for ``/``.
- Canvas: ``lastfirst_101_9001_lab.ipynb``, with an optional ``LATE_`` after the name.
- Blackboard: ``Title_username_attempt_2027-01-08-10-00-00_lab.ipynb``, and a ``.txt`` receipt.
- Teams: ``Full Name/Title/Version 2/lab.ipynb``.

Each becomes the layout of Teams: a directory for the student, a directory for the attempt below
it, and the files under the names that the student gave them.
"""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import combinations, permutations
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .notebook import Notebook

MOODLE_PATTERN = re.compile(
    r"(?P<student>(?P<name>.+?)_\d+)_assignsubmission_(file|onlinetext)(_(?P<file_name>.*))?"
)
CANVAS_PATTERN = re.compile(
    r"(?P<name>[^_]+)_((?i:late)_)?(?P<user_id>[1-9]\d*)_(?P<file_id>[1-9]\d*)_(?P<file_name>.+)"
)
BLACKBOARD_PATTERN = re.compile(
    r"(?P<student>.+_.+)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<file_name>.+)|\.txt)"
)
# Matches "Version 2", and translations such as "Versión 2" and "Versie 2".
TEAMS_VERSION_PATTERN = re.compile(r"Vers\w+ (?P<number>\d+)")
# The first line of a Blackboard receipt, as in "Name: Full Name (username)", in any language.
RECEIPT_PATTERN = re.compile(r"[^:\n]+: *(?P<name>.+) \((?P<username>.+)\)")
# The number of characters of a receipt that are read.
RECEIPT_HEADER_LENGTH = 500
# The number that Canvas appends to the stem of a file that is uploaded again.
CANVAS_COPY_PATTERN = re.compile(r"-\d+(?=\.\w+$)")
# A smaller number that all the notebooks' names share is a lab's number, and not a user ID.
MIN_SINGLE_USER_ID = 100


class SiteAttempt(NamedTuple):
    """The files that one student uploaded at one time.

    Attributes
    ----------
    student_name : str
        The name that the site gives.
    student_directory : PurePosixPath
        The directory of the student in the normalized layout.
    directory : PurePosixPath
        The directory of this attempt. Other attempts at the assignment have the same parent.
    sequence_number : int
        A number that is higher for a later attempt.
    """

    student_name: str
    student_directory: PurePosixPath
    directory: PurePosixPath
    sequence_number: int = 0


class SiteFile(NamedTuple):
    """A file that a site's naming attributes to a student.

    Attributes
    ----------
    attempt : SiteAttempt
        The attempt that contains it.
    name : PurePosixPath
        Its name in the normalized layout, below `attempt.directory`.
    alias : PurePosixPath or None
        The name that it probably had before Canvas numbered it, as in ``helper-1.py``.
    upload_number : int
        A number that is higher for a later upload within `attempt`. Only Canvas gives one.
    """

    attempt: SiteAttempt
    name: PurePosixPath
    alias: PurePosixPath | None = None
    upload_number: int = 0


def find_site_files(
    files: Mapping[PurePosixPath, Path], notebooks: Mapping[PurePosixPath, Notebook]
) -> dict[PurePosixPath, SiteFile]:
    """Return those of `files` that a site named. The outermost matching path component decides."""
    entries = {entry for name in files for entry in (name, *name.parents)}
    site_entries = (
        _match_teams_entries(entries, notebooks)
        | _match_canvas_entries(entries, notebooks)
        | _match_blackboard_entries(entries, files)
        | _match_moodle_entries(entries)
    )
    site_files = {}
    for name in files:
        for entry in (*reversed(name.parents), name):
            if site_entry := site_entries.get(entry):
                normalized_name = site_entry.name / name.relative_to(entry)
                alias = site_entry.alias if entry == name else None
                site_files[name] = site_entry._replace(name=normalized_name, alias=alias)
                break
    return site_files


def find_replaced_notebooks(
    site_files: Mapping[PurePosixPath, SiteFile], notebooks: Mapping[PurePosixPath, Notebook]
) -> set[PurePosixPath]:
    """Return the `notebooks` whose attempt has a later upload of the same lesson."""
    names_by_attempt = defaultdict(list)
    for name in site_files.keys() & notebooks.keys():
        names_by_attempt[site_files[name].attempt].append(name)
    return {
        earlier
        for names in names_by_attempt.values()
        for earlier, later in permutations(names, 2)
        if site_files[earlier].upload_number < site_files[later].upload_number
        and notebooks[earlier].shares_exercise(notebooks[later])
    }


def _match_entries(
    pattern: re.Pattern[str], entries: Collection[PurePosixPath]
) -> dict[PurePosixPath, re.Match[str]]:
    """Return the match for each file or directory whose last component matches `pattern`."""
    return {entry: match for entry in entries if (match := pattern.fullmatch(entry.name))}


def _match_moodle_entries(entries: Collection[PurePosixPath]) -> dict[PurePosixPath, SiteFile]:
    site_entries = {}
    for entry, match in _match_entries(MOODLE_PATTERN, entries).items():
        student_directory = entry.with_name(f"{match['student']}_assignsubmission")
        student_name = match["name"].removeprefix(". ").removesuffix(" .")
        attempt = SiteAttempt(student_name, student_directory, student_directory / "attempt")
        site_entries[entry] = SiteFile(attempt, attempt.directory / (match["file_name"] or ""))
    return site_entries


def _match_canvas_entries(
    entries: Collection[PurePosixPath], notebooks: Mapping[PurePosixPath, Notebook]
) -> dict[PurePosixPath, SiteFile]:
    """Match only in a directory whose notebooks' names are those of a Canvas export."""
    matches = _match_entries(CANVAS_PATTERN, entries)
    uploads: dict[PurePosixPath, dict[re.Match[str], Notebook]] = defaultdict(dict)
    for name, notebook in notebooks.items():
        for entry in matches.keys() & (name, *name.parents):
            uploads[entry.parent][matches[entry]] = notebook
    export_directories = {parent for parent in uploads if _is_canvas_export(uploads[parent])}

    site_entries = {}
    for entry, match in matches.items():
        if entry.parent in export_directories:
            student_directory = entry.with_name(f"{match['name']}_{match['user_id']}")
            attempt = SiteAttempt(match["name"], student_directory, student_directory / "attempt")
            name = attempt.directory / match["file_name"]
            alias = attempt.directory / _get_unnumbered_name(match)
            site_entries[entry] = SiteFile(attempt, name, alias, int(match["file_id"]))
    return site_entries


def _get_unnumbered_name(match: re.Match[str]) -> str:
    return CANVAS_COPY_PATTERN.sub("", match["file_name"])


def _is_canvas_export(uploads: Mapping[re.Match[str], Notebook]) -> bool:
    """Return whether Canvas named `uploads`, the notebooks that match in one directory.

    Ordinary names match `CANVAS_PATTERN` too. With ``lab_1_2_ann.ipynb``, most notebooks have the
    same IDs. With ``lab_1_12345_ann.ipynb``, they have one user ID, and copies of one lesson have
    different names.
    """
    ids = {(int(match["user_id"]), match["file_id"]) for match in uploads}
    user_ids = {user_id for user_id, _ in ids}
    if len(ids) <= len(uploads) / 2:
        return False
    if len(user_ids) > 1 or len(uploads) == 1:
        return True
    return min(user_ids) >= MIN_SINGLE_USER_ID and all(
        _get_unnumbered_name(first) == _get_unnumbered_name(second)
        for first, second in combinations(uploads, 2)
        if uploads[first].shares_exercise(uploads[second])
    )


def _match_blackboard_entries(
    entries: Collection[PurePosixPath], files: Mapping[PurePosixPath, Path]
) -> dict[PurePosixPath, SiteFile]:
    """Name each student from a receipt, or else by the username."""
    matches = _match_entries(BLACKBOARD_PATTERN, entries)
    student_names = _find_usernames({match["student"] for match in matches.values()})
    for entry, match in sorted(matches.items()):
        if not match["file_name"] and entry in files:
            receipt = _read_receipt(files[entry])
            if receipt and match["student"].endswith(f"_{receipt['username']}"):
                student_names[match["student"]] = receipt["name"]

    site_entries = {}
    for entry, match in matches.items():
        student_directory = entry.with_name(f"{match['student']}_attempt")
        attempt = SiteAttempt(
            student_names[match["student"]],
            student_directory,
            student_directory / match["time"],
            sequence_number=int(match["time"].replace("-", "")),
        )
        file_name = match["file_name"] or entry.name
        site_entries[entry] = SiteFile(attempt, attempt.directory / file_name)
    return site_entries


def is_receipt(name: PurePosixPath) -> bool:
    """Return whether `name` is the text file that Blackboard adds to each attempt."""
    match = BLACKBOARD_PATTERN.fullmatch(name.name)
    return match is not None and not match["file_name"]


def _find_usernames(prefixes: set[str]) -> dict[str, str]:
    """Remove the title from each ``Title_username``. The title is what all `prefixes` share."""
    usernames = {}
    for prefix in prefixes:
        title = prefix.rpartition("_")[0]
        while "_" in title and not all(other.startswith(f"{title}_") for other in prefixes):
            title = title.rpartition("_")[0]
        usernames[prefix] = prefix.removeprefix(f"{title}_")
    return usernames


def _read_receipt(path: Path) -> re.Match[str] | None:
    with contextlib.suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        return RECEIPT_PATTERN.match(file.read(RECEIPT_HEADER_LENGTH))
    return None


def _match_teams_entries(
    entries: Collection[PurePosixPath], notebook_names: Collection[PurePosixPath]
) -> dict[PurePosixPath, SiteFile]:
    """Match only in a directory where most notebooks are in a student's version.

    A student may also name a directory "Version 2", in a class that no site packed.
    """
    matches = _match_entries(TEAMS_VERSION_PATTERN, entries)
    versions = [entry for entry in matches if len(entry.parts) >= 3]
    notebook_counts = Counter(parent for name in notebook_names for parent in name.parents)
    versioned_counts: Counter[PurePosixPath] = Counter()
    for entry in versions:
        versioned_counts[entry.parents[2]] += notebook_counts[entry]
    export_directories = {
        parent for parent, count in versioned_counts.items() if count > notebook_counts[parent] / 2
    }

    site_entries = {}
    for entry in versions:
        if entry.parents[2] in export_directories:
            student_directory = entry.parents[1]
            student_name = student_directory.name.removesuffix(".zip")
            number = int(matches[entry]["number"])
            attempt = SiteAttempt(student_name, student_directory, entry, number)
            site_entries[entry] = SiteFile(attempt, entry)
    return site_entries
