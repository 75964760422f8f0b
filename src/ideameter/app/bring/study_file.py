"""The study of some answers: an ordinary `study.yaml`, beside the figures and the roster that it names."""

import copy
import os
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import yaml
from fastapi import HTTPException

from ideameter.app.bring.names import safe_name
from ideameter.app.workspace import Workspace
from ideameter.core.errors import InputError
from ideameter.core.settings.sheets import BICYCLE
from ideameter.core.study import Study
from ideameter.core.study_file import parse_study
from ideameter.io.cells import shown
from ideameter.io.surveys.study_drafts import Settings

STUDY = "study.yaml"
MOST_STUDY_BYTES = 2**20
#: The keys that name a model, which may be a folder.
_MODELS = {
    "encoder": ("model", "language_model"),
    "training": ("encoder", "language_model", "student"),
    "sheets": ("ocr_models",),
}


class StudyFile:
    """Reads and writes one study. Nothing that it names lies outside the app's folder."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._workspace, self.folder = workspace, folder

    @property
    def path(self) -> Path:
        """Return the file, which does not exist until there is something to say."""
        return self._workspace.path(self._workspace.name(self.folder / STUDY))

    def text(self) -> str:
        """Return the file as it is written."""
        return self.path.read_text(encoding="utf-8-sig", errors="replace") if self.path.exists() else ""

    def content(self) -> Settings:
        """Return the file's keys, with every value as text. Raises `InputError` unless they are a study."""
        return content_of(self.path.read_bytes()) if self.path.exists() else {}

    def load(self) -> Study:
        """Return the study as the commands read it, and refuse one that names a model elsewhere."""
        if not self.path.exists():
            return Study()
        self._workspace.existing(self._workspace.name(self.folder))
        study = Study.load(self.path)
        for section, key in ((section, key) for section, keys in _MODELS.items() for key in keys):
            value = getattr(getattr(study, section), key)
            if value and not self._is_inside(value):
                raise InputError(
                    f"The study's {section}.{key}, {shown(value, 200)}, lies outside the app's folder. Copy it "
                    "into that folder and name it there, or take the key out."
                )
        return study

    def write(self, content: Settings) -> None:
        """Store these keys, unless they are no study."""
        text = yaml.dump(content, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1000).encode()
        content_of(text)
        self.write_bytes(text)

    def write_bytes(self, text: bytes) -> None:
        """Store the file as it is given, whole or not at all."""
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f".{STUDY}"
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path)

    def gather(self, fetch: Callable[[str, Path], None]) -> list[str]:
        """Make the study name its files within its own folder, and return those that are not there.

        `fetch` gets each file as the study named it and its place here, and brings it there if it can.
        """
        content = self.content()
        before, places = copy.deepcopy(content), dict[str, str]()
        for holder, key in _named_files(content):
            named = holder[key]
            if named not in places:
                places[named] = _place_of(named, taken=set(places.values()))
                fetch(named, self._workspace.path(self._workspace.name(self.folder / places[named])))
            holder[key] = places[named]
        if content != before:
            self.write(content)
        return [place for place in places.values() if not (self.folder / place).is_file()]

    def start_from(self, source: Path) -> None:
        """Take another study, which names its files within its own folder, and copy those."""
        self.write_bytes(source.read_bytes())
        self.gather(lambda named, place: copy_file(source.parent / named, place))

    def _is_inside(self, model: str) -> bool:
        if "://" in model or model.startswith("~"):
            return False
        if Path(model).is_absolute():
            return Path(model).resolve().is_relative_to(self._workspace.root)
        try:
            return bool(self._workspace.path(model))
        except (HTTPException, InputError):
            return False


def copy_file(source: Path, target: Path) -> None:
    """Copy a file, if it is there, and make the folder for it."""
    if source.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def content_of(text: bytes) -> Settings:
    """Return a study's keys, with every value as text. Raises `InputError` unless they are a study."""
    content = parse_study(text, STUDY)
    if not isinstance(content, dict):
        raise InputError(f"{STUDY}: this is no study, which has keys such as `items:`. Correct or remove it.")
    Study.load(content)
    plain: Settings = _unshared(content)
    return plain


def _unshared(value: Any) -> Any:
    """YAML's aliases share one mapping, so an edit of one item would change the others."""
    if isinstance(value, dict):
        return {key: _unshared(own) for key, own in value.items()}
    return list(map(_unshared, value)) if isinstance(value, list) else value


def _named_files(content: Settings) -> Iterator[tuple[Settings, str]]:
    """Yield each mapping and key that names a figure, a template, the roster or the font."""
    slots = [(content.get("sheets") or {}, key) for key in ("roster", "font")]
    for item in filter(None, (content.get("items") or {}).values()):
        by_language = item["template"] if isinstance(item.get("template"), dict) else {}
        slots += [(item, "figure"), (item, "template"), *((by_language, key) for key in by_language)]
    for holder, key in slots:
        if isinstance(holder.get(key), str) and holder[key] not in ("", BICYCLE):
            yield holder, key


def _place_of(named: str, taken: set[str]) -> str:
    """Keep a path that stays in the study's folder. Of any other, keep as much of the end as tells it apart."""
    path = PureWindowsPath(named)
    parts = [safe_name(part).lstrip("~") or "_" for part in path.parts[bool(path.anchor) :]] or ["_"]
    if parts == named.split("/") and parts != [STUDY]:
        return named
    ends = (PurePosixPath(*parts[-length:]).as_posix() for length in range(1, len(parts) + 1))
    return next((end for end in ends if end not in {*taken, STUDY}), f"{len(taken)}/{parts[-1]}")


class _Dumper(yaml.SafeDumper):
    """Writes numbers and switches that were read as text without quotes, as they were typed."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        is_plain = re.fullmatch(r"true|false|-?(0|[1-9][0-9]*)(\.[0-9]+)?", text)
        tag = self.resolve(yaml.ScalarNode, text, (True, False)) if is_plain else "tag:yaml.org,2002:str"
        # A plain or single-quoted text would lose these line breaks of Unicode.
        return self.represent_scalar(tag, text, '"' if re.search("[\n\x85\u2028\u2029]", text) else None)


_Dumper.add_representer(str, _Dumper.represent_text)
