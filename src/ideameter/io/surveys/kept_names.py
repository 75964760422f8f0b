"""This module lists the usual names of the columns that are kept unasked."""

import re

from ideameter.io.surveys.exports import name_key

#: By output name, the headings and questions that are kept unasked, in the form of `name_key`.
KEPT_NAMES = {
    "condition": re.compile(
        r"(experimental|exp|study|treatment)?(condition|cond|arm)(id|name)?|treatment|intervention"
        r"|(versuchs)?bedingung|(实验|實驗)?(条件|條件|处理|處理)"
    ),
    "group": re.compile(
        r"(experimental|exp|study|treatment|intervention|your)?(group|grp)(id|name|no)?|(which|what)groupareyouin"
        r"|(versuchs|deine)?gruppe|(实验|實驗|[你您]的)?(组别|組別|分组|分組)|小?[组組]"
    ),
    "class": re.compile(
        r"((whatis)?your|school)?class(room)?(id|name|no|code)?|(which|what)classareyouin"
        r"|(schul|deine)?klasse|inwelcher?klasse(gehst|bist)du|([你您](所在)?的?)?班[级級]?(是|名称)?"
    ),
    "age": re.compile(
        r"((whatis)?your|student|child)?age((in)?(years|yrs))?|howoldareyou(inyears)?"
        r"|(dein|ihr)?(lebens)?alter((in)?jahren?)?|wiealt(bistdu|sindsie)|([你您]的?)?年[龄齡][是岁]?|你几岁了?"
    ),
}
#: A researcher gives these out, and a person has one for the whole study. Any other column describes students.
ASSIGNED = ("condition", "group")


def usual_name(heading: str) -> str | None:
    """Return `condition`, `group`, `class` or `age` for a heading or question that is one of their usual names."""
    key = name_key(re.sub(r"^\d{1,3}[、.]", "", heading))
    return next((name for name, known in KEPT_NAMES.items() if known.fullmatch(key)), None)


def is_assigned(heading: str) -> bool:
    """Tell whether a column holds the conditions or groups that a researcher gave out."""
    return usual_name(heading) in ASSIGNED
