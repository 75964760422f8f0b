"""The usual names of columns, and how a header row is known."""

import re
from dataclasses import dataclass
from functools import cached_property

from ideameter.records.study import Study
from ideameter.tables.exports import find_export, name_key

#: How many rows are searched for the header.
HEAD_ROWS = 40

#: For each role, its names as `name_key` gives them. A name in an earlier group wins, and two names of one
#: group are rivals. A column serves one role only, the first here that claims it.
USUAL_NAMES = {
    "student_id": (
        "studentid",
        "participantid subjectid respondentid personid pupilid childid schülerid teilnehmerid userid pid id "
        "学生编号 被试编号 学号 考号 编号 序号 vpnr vpn vp vpcode participantcode participant "
        "subject respondent teilnehmer proband 被试 student pupil schüler person 学生",
        "code case caseid nr",
    ),
    "response": (
        "response",
        "responses responsetext answer answers idea ideas antwort antworten idee ideen 回答 答案 作答 想法",
        "text",
    ),
    "prompt": ("prompt", "questiontext itemtext fragetext aufgabentext 题干", "question frage 问题"),
    "item": (
        "item",
        "itemid itemname task taskid questionid object stimulus aufgabe gegenstand 题目 题号 任务 物品",
        "question frage 问题",
    ),
    "school": (
        "school",
        "schoolid schoolcode schulid schulnummer 学校编号",
        "schoolname schule 学校 学校名称",
    ),
    "wave": ("wave", "timepoint welle messzeitpunkt 波次"),
    "form": ("form", "testform"),
    "language": ("language", "lang sprache 语言"),
    "grade": ("grade", "gradelevel yeargroup klassenstufe jahrgangsstufe 年级"),
    "gender": ("gender", "sex geschlecht 性别"),
}
#: Columns that are never kept, but show that one id stands for two students or two sittings.
WITNESSES = frozenset(
    "name firstname lastname surname fullname studentname vorname nachname 姓名 class classid klasse 班级 "  # noqa: SIM905
    "session sitting occasion prepost year cohort sitzung jahr".split()
)
_NUMBERED = re.compile(r"(?P<stem>.*?[^\W\d_](?:\d*(?=[_. -]))?)(?P<gap>[_. -]*)(?P<number>\d{1,3})")


def numbered(name: str) -> re.Match[str] | None:
    """Splits a name such as `lake_2` into `stem`, `gap` and `number`."""
    return _NUMBERED.fullmatch(name) if len(name) < 200 else None


@dataclass(frozen=True)
class Names:
    """The column names that mean something, the study's own among them."""

    study: Study

    @cached_property
    def _roles(self) -> dict[str, set[str]]:
        names = [(key, role) for role, groups in USUAL_NAMES.items() for key in " ".join(groups).split()]
        names += [(name, role) for role, name in self.study.columns if name]
        names += [(c, "response") for name, item in self.study.items.items() for c in item.columns or [name]]
        roles: dict[str, set[str]] = {}
        for name, role in names:
            roles.setdefault(name_key(name), set()).add(role)
        return roles

    def roles(self, name: str) -> set[str]:
        return self._roles.get(name_key(name), set())

    def holds_answers(self, cells: list[str]) -> bool:
        """Whether this is the header of a table of answers, not one of students or remarks."""
        known = [roles for roles in map(self.roles, cells) if roles]
        found = set().union(*known)
        is_long = "response" in found and len(known) >= 2
        boxes = [parts["gap"] for cell in cells if (parts := numbered(cell.strip()))]
        is_wide = "student_id" in found and ("_" in boxes or len(boxes) > 1)
        return is_long or is_wide or find_export(cells) is not None

    def count(self, cells: list[str]) -> int:
        return sum(bool(self.roles(cell)) for cell in cells)

    def is_header(self, cells: list[str]) -> bool:
        found = set().union(*map(self.roles, cells))
        return self.holds_answers(cells) or {"student_id", "item"} <= found
