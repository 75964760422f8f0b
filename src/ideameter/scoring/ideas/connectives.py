"""Small words that show whether a stretch of text stands alone or belongs to its neighbour.

They cover English, German and Chinese, and the commonest ones of Polish, Dutch, Spanish, French and Japanese.
Other languages are judged by the lengths of their parts alone.
"""

import re

from ideameter.core.text import UNSPACED

_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+(?:['’.-][^\W{UNSPACED}]+)*")
_UNSPACED = re.compile(f"[{UNSPACED}]")


def words(text: str) -> list[str]:
    """Return the words in lower case, with each Chinese or Japanese character as one."""
    return _WORD.findall(text.lower())


def length(text: str) -> float:
    """Return the length in words, where two Chinese or Japanese characters make one."""
    return len(_WORD.findall(text)) - len(_UNSPACED.findall(text)) / 2


def _any_of(spaced: str, unspaced: str = "", after: str = "") -> re.Pattern[str]:
    """A pattern for any of the phrases, which are separated by spaces and joined within by underscores."""
    whole = "|".join(spaced.split()).replace("_", " ")
    choices = [rf"\b(?:{whole})(?![\w-])", *unspaced.split()]
    return re.compile(f"(?:{'|'.join(choices)}){after}", re.IGNORECASE)


#: Opens a clause that needs the next one.
CONDITION = _any_of(
    r"""if when whenever since while after before once although though unless given assuming suppose based_on
    depending due_to wenn falls sobald nachdem bevor obwohl während jeśli jeżeli
    jesli gdy kiedy si cuando quand wanneer""",
    "如果 假如 假设 要是 若 只要 虽然 由于 为了 通过 もし",
)
#: A part that only leads up to the next one.
LEAD_IN = re.compile(
    r"""(?:well|maybe|perhaps|yes|no|ok|okay|so|also|honestly|basically|hmm+|um+|(?:at\ )?first(?:ly)?|i\ think
        |vielleicht|ja|nein|naja|首先|也许|可能|我觉得|我认为)$
    | (?:by|using|to\ (?:test|see|find|check)|in\ order\ to)\ .*
    | (?:.*\ )?an?\ (?:very\ )?(?:big|small|large|little|tiny|huge|long|short|tall|thin|thick|soft|hard
        |strong|new|old|nice|good|bright|dark|warm|hot|cold|deep|heavy|fast|cheap|simple|red|blue|green
        |\w{3,}(?:ful|ous|less))$
    """,
    re.IGNORECASE | re.VERBOSE,
)
#: A part that only comments on the one before it.
ASIDE = _any_of(
    r"""etc\.* and_so_on usw\.? itp\.? itd\.? of_course maybe perhaps probably really i_think i_guess
    sorry please too lol natürlich vielleicht""",
    "等等 之类的",
    after="$",
)
#: Opens a part that explains, qualifies or illustrates the one before it.
DEPENDENT = _any_of(
    r"""because cause since so but which who whose where whereas whereby while although though unless until if when
    whether therefore thus hence thereby instead rather otherwise however not without including especially
    such_as like for_example for_instance e\.?g i\.?e ex meaning causing making allowing resulting
    leading powered vs versus depending due_to preferably
    weil damit dass daß sodass denn aber sondern ob obwohl wenn falls indem wobei wodurch womit wo welche[mnrs]?
    (?:in|an|auf|mit|aus|bei)_(?:dem|der|denen)_(?-i:[a-zäöü]+) deshalb daher dadurch deswegen somit also ohne nicht
    z\.?_?b zum_beispiel bzw um(?=_.*\bzu)
    (?:(?:w|na|z|do)_)?kt[óo]r\w+ gdyby\w* że żeby zeby aby by bo
    gdy jeśli ale np omdat zodat maar waarin porque pero que parce_que mais qui""",
    """因为 所以 因此 但 可是 不过 而 这样 从而 以便 以免 以此 使得 导致 比如 例如 为了 防止 避免 就 才 则 那么 否则
    即 用来 用于 让 使""",
)
#: Opens a part that goes on from the one before it, as a further step or a remark on it.
SEQUEL = _any_of(
    r"""then next after afterwards later finally lastly second secondly third now again repeat see compare observe
    measure record note count check determine watch wait ask find_out whichever same the_same the_other another
    one other others this that these those they he she it its it['’]s their whoever
    dann danach anschließend zuletzt schließlich dabei dazu davon darauf das_ist dies diese[mnrs]? es sie er
    vergleichen messen beobachten schauen sehen warten potem następnie wtedy luego después puis ensuite daarna""",
    "然后 再 接着 之后 最后 随后 其次 看 观察 比较 对比 记录 测量 另一 一个 一组 它 这 那",
)
#: Early in a part, these tie it to another.
BACK_REFERENCE = _any_of(
    "them the_others? another both each if_so if_not if_any see_if see_which see_how beiden? anderen?",
    "分别 另一",
)
#: Anywhere in a part, these make it a further step.
THEN = _any_of("then afterwards dann danach", "然后")
#: Opens a reason, which may be an answer or belong to one.
REASON = _any_of("because weil", "因为")
#: Opens the last entry of a list.
CONJUNCTION = _any_of(
    "and/or and or plus und oder sowie i oraz lub albo en y o et ou",
    "还有 以及 或者 或是 和 或 及",
    after=r"\s*",
)
#: Joins the last two entries of a list.
LAST_JOINT = re.compile(r"\s+(?:and|or|und|oder|sowie|oraz|lub|albo)\s+|以及|或者|还有", re.IGNORECASE)
#: Announces examples of one idea.
EXAMPLES = _any_of(
    r"such_as like including for_example for_instance e\.?g i\.?e ex between wie z\.?_?b zum_beispiel zwischen np",
    "比如 例如 诸如 包括 例えば",
)
#: Words before an answer that say nothing, so that "I would add a bell" is as long as "a bell".
FRAME = re.compile(
    r"""(?:[^:：,]{0,60}[:：]\s*)?
    (?:(?:maybe|perhaps|also|i|you|we|one|it|they|i['’]d|would|could|can|will|might|should|be|use|used|add|as|for
         |make|put|give|have|build|to|into|on|a|an|the|some
         |vielleicht|ich|man|es|ihn|sie|würde|kann|könnte|als|zum|eine?[mnr]?|der|die|das|można|mozna|jako)\s+
      |我|会|想|可以|可|能|用来|用作|当作|作为|做成|加上|增加|安装|把它|当|做|加|装|一个)*""",
    re.IGNORECASE | re.VERBOSE,
)
QUESTION = _any_of(
    """what what['’]s why how where when who which is are was were do does did can could will would has have
    warum wieso wie wo wer welche[mnrs]? gibt ist sind kann können hat haben"""
)
#: A word that needs another after it.
UNFINISHED = _any_of(
    r"""(?<!vitamin\s)(?-i:a) (?-i:an) the and or but because my your their our very than whether such_as
    (?:ein|kein|mein|sein)e[mnrs] und oder aber weil dass sodass wenn zum zur im vom beim für des""",
    "因为 所以 如果 而且 并且 然后 但是 以及 或者 可以 一个",
    after="$",
)
#: A word that usually has another after it, but may end an entry, as in "something to sit on".
SELDOM_LAST = _any_of(
    """so that which if when of to in on at for with from by into as is are was were be would could will should can
    not do does you i we they more der die das den dem eine? mit von zu auf damit man ich ist sind nicht""",
    "的 把 在 和 让 就 会 是 被 给",
    after="$",
)
#: Cannot open an idea of its own after another line.
CONTINUATION = _any_of(
    "so_that so_(?:you|it|they|i|we) than of and_then dass sodass damit_(?:man|es|sie|er|ich)",
    "所以 这样 从而 以便 的",
)
#: Seldom opens an idea of its own.
SELDOM_FIRST = _any_of(
    """and or but because weil that which who them him us me to in on at for with from by into about
    as if be been up out und oder aber mit von zu auf in an aus nicht sich werden wird""",
    "和 或 并 就 了 着 得 也 而",
)
