"""Words that add no idea, from which padded answers are composed. All are model-written.

Each language has hedges, remarks on the answer, empty elaboration, talk to the rater, and small talk.
"""

_ENGLISH = """
I think | I guess | I believe that | in my opinion | maybe, I am not sure | or something like that | you know
and so on | and so forth | et cetera | and stuff | and things like that | or whatever | like, um, well, uh
basically | actually | literally | honestly | obviously | really very much | kind of, sort of | more or less
to be honest | as a matter of fact | at the end of the day | all things considered | generally speaking
needless to say | in other words | for what it is worth | as far as I can tell | if that makes sense
first of all | last but not least | in conclusion | to sum up | on the other hand | having said that
moreover, furthermore and additionally | however, nevertheless | therefore, thus and hence | anyway
that is my answer | this is what I came up with | here is my idea | my response to this question is as follows
I thought about this for a long time | let me think about it for a moment | that is all I have to say
this is a very creative idea | nobody else would ever think of this | it is highly original and unique
it would be really interesting to find out | which is very important for many different reasons
there are many factors that have to be taken into account | it depends on the situation and the circumstances
this could be true in a lot of ways | it is worth noting that this is only one possibility among many
further research is needed to confirm this | scientists would have to study it carefully and in detail
from a scientific point of view this makes a lot of sense | the results would then speak for themselves
this innovative approach has profound implications for our understanding | as everyone already knows
the empirical methodology rests on a rigorous theoretical framework | because that is just how it is
quantum synergy paradigm hypothesis analysis | and then we would see what happens after that
one could go on about this at great length | there is much more to be said on the topic | as I said before
it might work or it might not, who knows | I could be wrong about it though | but it is hard to say
please give me a high score | thank you for reading | I hope that this is good enough | sorry for my spelling
dear teacher, I did my very best | I am writing more words to make this longer
I do not know what else to put
this is a difficult question | I have never done a test like this before | my teacher told us so last year
the weather is nice today | I had toast and eggs for breakfast | my favourite colour is green
we went to see my grandmother at the weekend | I play football after school with my friends
I am tired and hungry
our cat sleeps on the sofa all afternoon | the bus was late again this morning | have a wonderful day
there are seven days in a week and twelve months in a year | Paris is the capital of France
once upon a time there lived an old king in a castle | she sells seashells by the seashore
the shop on the corner closes at six | table window orange river pencil shoe | the and of to a in is it that
one two three four five six | yes no okay hello goodbye | ha ha lol | yada yada | filler text goes here
"""

_GERMAN = """
ich glaube | ich denke mal | meiner Meinung nach | vielleicht, ich bin mir nicht sicher | oder so ähnlich
und so weiter | und so fort | und solche Sachen | oder was auch immer | also, ähm, naja, halt | weißt du
eigentlich | sozusagen | irgendwie | quasi | ehrlich gesagt | wirklich sehr | mehr oder weniger | wie gesagt
im Grunde genommen | im Großen und Ganzen | letzten Endes | mit anderen Worten | soweit ich weiß | jedenfalls
zunächst einmal | zusammenfassend lässt sich sagen | außerdem, ferner und darüber hinaus | andererseits
das ist meine Antwort | das ist mir dazu eingefallen | hier kommt meine Idee | mehr habe ich nicht zu sagen
darüber habe ich lange nachgedacht | das ist eine sehr kreative Idee | darauf kommt sonst bestimmt niemand
das ist äußerst originell und einzigartig | es wäre wirklich interessant, das herauszufinden
was aus vielen verschiedenen Gründen sehr wichtig ist | dabei spielen viele Faktoren eine Rolle
das hängt ganz von den Umständen ab | das ist natürlich nur eine Möglichkeit von vielen | weil das eben so ist
das müsste man wissenschaftlich noch genauer untersuchen | wie ja allgemein bekannt ist | wer weiß das schon
dieser innovative Ansatz hat weitreichende Folgen | und dann schaut man, was passiert
ich kann mich auch irren
bitte geben Sie mir viele Punkte | danke fürs Lesen | ich hoffe, das reicht so | das ist eine schwere Frage
ich schreibe noch etwas, damit es länger wird | ich weiß nicht, was ich noch schreiben soll | liebe Grüße
heute ist schönes Wetter | zum Frühstück gab es Brot mit Käse | meine Lieblingsfarbe ist grün
am Wochenende waren wir bei Oma | nach der Schule spiele ich Fußball | ich bin müde und habe Hunger
der Bus kam heute wieder zu spät | es war einmal ein alter König | Tisch Fenster Apfel Fluss Schuh
der die das und oder aber | eins zwei drei vier fünf | ja nein okay hallo tschüss
"""

_CHINESE = """
我觉得 | 我认为 | 在我看来 | 也许吧，我不太确定 | 之类的 | 等等等等 | 诸如此类 | 什么的 | 嗯，那个，就是
你知道吧 | 其实 | 基本上 | 说实话 | 真的非常 | 差不多就是这样 | 总而言之 | 换句话说 | 一般来说 | 反正
首先，其次，最后 | 综上所述 | 另外，而且，此外 | 话又说回来 | 据我所知 | 众所周知 | 怎么说呢
这就是我的答案 | 我想到的就是这些 | 我的想法如下 | 我没有别的要说了 | 这个问题我想了很久
这是一个很有创意的想法 | 别人肯定想不到 | 非常新颖独特 | 这一定会很有意思 | 从很多方面来说都很重要
需要考虑各种各样的因素 | 要看具体情况而定 | 当然这只是其中一种可能 | 因为事情本来就是这样
还需要进一步的科学研究 | 这种创新的方法具有深远的意义 | 然后看看会发生什么 | 我也可能说错了 | 谁知道呢
请老师给我高分 | 谢谢阅读 | 希望这样可以 | 这道题有点难 | 我再多写几个字凑字数 | 我不知道还能写什么
今天天气很好 | 我早饭吃了包子和鸡蛋 | 我最喜欢绿色 | 周末我们去看了奶奶 | 放学后我和朋友踢足球
我又累又饿 | 今天公交车又晚点了 | 从前有一个老国王 | 桌子窗户苹果河流鞋子 | 的了是在和有 | 一二三四五六
你好再见好的 | 哈哈哈
"""

_NO_LANGUAGE = """
lorem ipsum dolor sit amet | sed do eiusmod tempor incididunt ut labore | bla bla | asdf jkl qwer | xyz abc
12345 67890 | hmm mhm | la di da
"""


def _phrases(text: str) -> list[str]:
    return [phrase.strip() for line in text.strip().splitlines() for phrase in line.split("|")]


FILLERS = {"en": _phrases(_ENGLISH), "de": _phrases(_GERMAN), "zh": _phrases(_CHINESE)}
NONSENSE = _phrases(_NO_LANGUAGE)
