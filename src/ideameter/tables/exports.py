"""The exports of survey tools."""

import re
import unicodedata
from dataclasses import dataclass, field


def name_key(name: str) -> str:
    """A column name without its case, spacing and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


@dataclass(frozen=True)
class Export:
    """Column names here are in the form of `name_key`."""

    name: str
    #: The tool's own id and language columns.
    student_id: str
    language: str
    #: Columns that give the tool away: one of the first kind, with one more of either.
    markers: str
    hints: str = ""
    #: The tool's further columns, none of them a question.
    others: str = ""
    missing: tuple[str, ...] = ()
    #: By column, the values of rows that the survey's authors made in trying it out.
    trials: dict[str, re.Pattern[str]] = field(default_factory=dict)

    def matches(self, keys: set[str]) -> bool:
        markers = keys.intersection(self.markers.split())
        return bool(markers) and len(markers | keys.intersection(self.hints.split())) >= 2

    def owns(self, key: str) -> bool:
        return key in f"{self.student_id} {self.language} {self.markers} {self.hints} {self.others}".split()


QUALTRICS = Export(
    "Qualtrics",
    student_id="responseid",
    language="userlanguage qlanguage",
    markers="responseid responseset recordeddate distributionchannel",
    hints="startdate ipaddress userlanguage durationinseconds recipientlastname externalreference",
    others="enddate status progress finished externaldatareference recipientfirstname recipientemail name "
    "emailaddress locationlatitude locationlongitude locationaccuracy",
    trials={
        "status": re.compile(r"1|2|9|17|.*(preview|test|vorschau|预览|测试).*", re.IGNORECASE),
        "distributionchannel": re.compile(r"preview|test", re.IGNORECASE),
    },
)
EXPORTS = (
    QUALTRICS,
    Export(
        "LimeSurvey",
        student_id="id responseid antwortid idresponseid idantwortid",
        language="startlanguage startsprache",
        markers="submitdate lastpage startlanguage datesubmitted datumabgeschickt letzteseite startsprache",
        others="seed token startdate datestamp ipaddr refurl zufallsstartwert zugangscode",
    ),
    Export(
        "SoSci Survey",
        student_id="case",
        language="language",
        markers="serial questnnr",
        hints="case ref",
        others="mode started lastdata finished qviewer lastpage maxpage missing missrel mailsent status",
        missing=("-9", "-1"),
        trials={"mode": re.compile(r"pretest|orgtest|admin|debug", re.IGNORECASE)},
    ),
    Export(
        "Wenjuanxing",
        student_id="序号",
        language="",
        markers="提交答卷时间 所用时间 来源详情 来自ip",
        others="来源 总分",
        missing=("(空)", "(跳过)", "（空）", "（跳过）"),
    ),
)
#: Qualtrics' third header row, which gives its own name for each column.
IMPORT_ID = re.compile(r"""\{["']ImportId["']: ?["']([^"']*)""")


def find_export(header: list[str]) -> Export | None:
    keys = set(map(name_key, header))
    return next((export for export in EXPORTS if export.matches(keys)), None)
