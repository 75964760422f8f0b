# Model-written phrases that hold no idea. A text is set aside only if it consists wholly of these.
# (a|b) is a choice and (a|) is optional. Case, umlauts, spaces, punctuation and held keys do not matter.

no answer:
  # English
  - (dont|do not|didnt|did not|dnt|wouldnt) (really|even|quite|) (know|no|kno|now|knw|konw|knwo|nkow|knoe)
  - (dont|do not|didnt|cant|cannot) (really|) (understand|get it|get this|get the question|remember|care|want to)
  - (cant|cannot|couldnt|could not|unable to|didnt) (really|) (think|think of|come up with|answer|say|tell you|do this|do it|decide)
  - (no|not a|not the|zero|out of|outta|ran out of|run out of) (more|other|further|good|new|faintest|slightest|) (idea|ideas|ideia|ida|clue|answer|answers|thoughts|comment|response|opinion)
  - (dont have|do not have|havent|havent got|have not got) (a|an|any|the faintest|the foggiest) (more|other|) (idea|ideas|clue|answer|)
  - (not|not really|not too|not quite) (sure|certain|applicable|interested)
  - (idk|idkk|idek|idc|dk|dunno|duno|dunnow|donno|iono|unsure|unknown|clueless|na|nil|nill|null|nan|none|nada|nope|nah|no|no more)
  - (nothing|nothin|nuthin|nuffin|nothign|notin) (comes to mind|to add|to say|)
  - (skip|skipped|pass|next|done|finished|the end|blank|empty|tbd|give up|gave up|quit|forgot|forget|stumped|confused)
  - (who knows|who cares|beats me|you tell me|thats all|thats it|that is all|that is it|what|huh|never mind|nvm)
  - (mind is|mind went|drawing a) blank
  - (no|out of|ran out of|not enough) time
  - (this is|thats|its|so) (boring|stupid|dumb|pointless|too hard)
  - (too hard|too difficult|im stuck|im bored|im lost|i cant|dont have anything|see above|same as above|same as before)
  - (dont ask me|ask someone else|ask my teacher|ask google|google it|leave me alone|leave blank|left blank|leave it blank|go away|shut up)
  - (let me|i want to|i wanna) (go|leave|stop|skip|go home)
  - i (hate|dont like|dont want to do) (this|this test|this question|this survey|tests)
  - (im out|im good|im tired|im tired of this|no way|search me|god knows|not today|no need|does not apply|doesnt matter|next question)
  # German
  - (kein|keine|keinen|kei|k|ka|null|kaum|kp) (blasse|blassen|weitere|weiteren|andere|) (ahnung|anung|ahung|plan|idee|ideen|schimmer|peil|dunst|antwort|angabe|lust|bock|zeit|einfall|einfalle|kommentar)
  - (weiss|weis|wais|waiss|woas|wusste|verstehe|versteh|verstehs|kapier|kapiere|check|checke|kann) (ich|) (es|das|die frage|die aufgabe|) (leider|auch|leider auch|echt|gar|wirklich|grad|gerade|) (nicht|nich|net|ned|nit|nix|nichts)
  - (fallt|faellt|fellt|felt|falt) (mir|) (leider|dazu|gerade|grad|echt|) (gar|) (nichts|nix|nicht|nichs) (mehr|anderes|dazu|) ein
  - (ka|kp|kb|keine|keins|nichts|nix|nichs|nein|ne|nee|egal|weiter|fertig|ende|leer|hab vergessen|hab ich vergessen|habs vergessen|unbekannt|uberfragt|entfallt)
  - (nicht sicher|unsicher|nicht verstanden|das wars|das war alles|das ist alles|was weiss ich|wer weiss|zu schwer|siehe oben)
  - (woher|wie) soll ich (das|) wissen
  - (will|mag|mochte) nicht
  - (gebe auf|geb auf|das ist langweilig|das ist doof)
  - (frag mich nicht|fragt mich nicht|frag jemand anderen|frag google|lass mich in ruhe|lasst mich in ruhe|nachste frage|uberspringen)
  - (mehr nicht|das reicht|reicht|schluss|mir egal|wurscht|mir ist langweilig|gute frage|trifft nicht zu)
  # Chinese
  - (不|不太|不大|不怎么|不是很) (知道|知到|之道|清楚|明白|懂|会|會|确定|確定|了解|理解|晓得|曉得|记得)
  - (想|写|寫|答|说|编|做) (不出|不到|不起|不上) (来|來|)
  - (没|没有|沒|沒有|无|暂无|毫无) (什么|啥|其他|其它|别的|更多|) (想法|思路|头绪|主意|答案|灵感|意见|点子|时间)
  - (没|沒|没有|沒有) (想好|想到|想出来|想过|学过|看懂|听懂|什么|什麼|啥|其他|别的|)
  - (不知|不造|布吉岛|母鸡啊|唔知|木有|无|無|暂无|略|跳过|忘了|忘记|放弃|空|未知|同上|太难|好难|无所谓|无可奉告|无法回答)
  - (看不懂|听不懂|搞不懂|不想写|不想答|不想做|不想说|懒得写|谁知道|鬼知道|天知道|就这些|就这样|就这么多|写完了|随便|隨便)
  - (一点|什么|啥) (想法|思路|头绪|主意|) (都|也) (没有|没|不知道|不会|想不到)
  - (别问我|不要问我|你猜|问老师|自己想|下一题|到此为止|结束|完了|算了|好无聊|好累|不告诉你|关我什么事|管他呢|不好说|不适用|没意思|不感兴趣)
  - (bzd|bu zhi dao|bu hui|mei you|bu dong)
  # Other languages of the published data
  - (nie wiem|nie mam pojęcia|nie mam pomysłu|brak pomysłu|brak|nic|לא יודע|לא יודעת|אין לי מושג)

filler:
  - (test|testing|this is a test|just a test|test answer|filler|dummy text|sample text|sample answer|example answer|random text|foo|foo bar)
  - (bla|blah|blabla|blahblah|yada|etc|and so on|whatever|stuff|something|anything|random|answer|my answer|answer here|my answer here|type here)
  - (lol|lmao|lmfao|rofl|omg|wtf|bruh|meh|ha|haha|hahaha|hahah|hah|hehe|hihi|lolol|lel|hello world|hi there|hello there|gibberish|nonsense|random words|random stuff|some text|good|fine|yo|sup|wow|xd|hm|hmm|mhm|um|umm|uh|uhh|uhm|erm|eh|ah|ahh|oh|ohh|ugh|yolo|la la)
  - (ok|okay|yes|yeah|yep|hello|hi|hey|bye|thanks|thank you|sorry)
  - (wasd|abc|abcd|abcde|abcdef|abcdefg|xyz|xy)
  - (ja|jaja|luckenfuller|fulltext|quatsch|unsinn|moin|servus|gut|blubb|blub|oke|jo|joa|naja|tja|ahm|ahh|pf|pff|hallo|tschuss|tschus|danke|usw|und so weiter|dies das|irgendwas|irgendetwas|antwort|testantwort)
  - (测试|测试一下|測試|哈|呵|嘿|嘻|嗯|哦|噢|啊|呃|额|唉|哎|好的|好吧|是的|你好|谢谢|再见|等等|无语|凑字数|凑数|乱写|瞎写|占位|巴拉巴拉|答|答案|一二三|一二三四|一二三四五|阿巴阿巴|啊这|呵呵哒|好|行|对|是|哈喽|拜拜|啦啦|乱打|乱填|胡说)

# Words that may stand around those phrases. Alone they decide nothing.
padding:
  - (i|im|i am|ive|i have|i got|ive got|have|got|my|really|honestly|just|still|simply|actually|literally|absolutely|sry|so|well|but|and)
  - (at all|else|more|any|anymore|one|another|other|others|rn|right now|now|yet|either|tbh|to be honest|man|mate|dude|bro|please|here|why)
  - (this|that|this one|about this|about that|for this|for this one|the answer|an answer|the question|this question|the task|question)
  - (what|how) (else|) to (say|write|put|answer|do)
  - what (this|that|it|you) (is|means|mean)
  - (ich|mir|hab|habe|hab ich|bin|ist mir|leider|echt|wirklich|ehrlich|ehrlich gesagt|gar|uberhaupt|absolut|einfach|auch|mehr|sonst)
  - (da|dazu|davon|das|es|grad|gerade|halt|ey|alter|digga|puh|also|aber|und|bitte|warum|wieso|tut mir leid|entschuldigung|die frage)
  - was ich (schreiben|sagen|antworten|machen) soll
  - (我|俺|也|真|真的|实在|确实|完全|根本|还|暂时|已经|都|就|是|了|的|呀|呢|吧|啦|嘛|哇|一下|一点|老师|对不起|抱歉|不好意思)
  - (这|这个|这题|这道题|题|题目|写|寫|做|填|回答|该|怎么|怎么写|怎么办|什么|什麼|啥|为什么|其他|别的|更多)

# Long enough that a text one slip away is the same phrase.
often misspelt:
  - (i|) (dont know|do not know|dont understand|have no idea|have no clue|cant think of anything|am not sure)
  - (ich habe|ich hab|hab|) keine ahnung
  - (ich weiss nicht|ich weiss es nicht|weiss ich nicht|weiss nicht|mir fallt nichts ein|mir fallt nichts mehr ein)

# People decline in endless ways. A text also holds no idea if it joins a negation to a word for knowing or
# answering, and has nothing else but the words on this page. "They", "we" and "you" are left out on purpose:
# "they don't know" is a hypothesis.
negation:
  - (no|not|never|nothing|none|dont|didnt|cant|cannot|couldnt|wont|havent|hadnt|wasnt|aint|arent|without|out of|hard to|unable|zero)
  - (nicht|nich|net|nie|nichts|nix|kein|keine|keinen|keiner|keinerlei|ohne|null|schwer zu)
  - (不|没|沒|无|無|难|懒得)
knowing:
  - (know|knew|idea|ideas|clue|answer|answers|think of|thought of|understand|understood|sure|remember|to say|to write|to put)
  - (makes no sense|make sense|make any sense|learned this|learnt this|taught this|good at|creative|come up with|comes to mind|coming to mind|i think|i can think|figure)
  - (weiss ich|ich weiss|wissen|ahnung|idee|ideen|plan|antwort|antworten|beantworten|einfallen|eingefallen|fallt mir|mir fallt|kreativ)
  - (verstehe|versteh|verstanden|kapiere|kapier|kapiert|gelernt|hatten wir|zu sagen|sagen|lust|bock|erinnern|erinnere|bin mir sicher)
  - (知道|清楚|明白|懂|想法|思路|头绪|灵感|答案|回答|作答|答|想到|想出|想起|想好|想得|想写|想说|记得|学过|主意)
not knowing:
  - (idk|idek|dunno|ka|kp|makes no sense|ich passe|脑子一片空白|大脑一片空白|脑袋空空|一头雾水)
small words:
  - (a|an|the|is|am|are|was|be|been|do|did|can|could|would|should|will|has|had|get|me|myself|it|its|thats|there|theres|these|thing|things)
  - (of|to|for|about|on|at|in|with|from|as|or|because|cause|than|then|what|whats|how|which|when|where|who|too|very|much|many|all|even|quite|exactly)
  - (left|today|moment|currently|enough|good|great|real|single|possible|possibly|further|new|kind|type|way|supposed|meant|want|need|going|gonna|im afraid)
  - (say|write|put|add|give|tell|find|make|mean|means|asking|asked|words|topic|subject|science|mate|guys|sir|miss|teacher|bruv|dear)
  - (der|die|den|dem|ein|eine|einen|ist|sind|war|wird|soll|sollte|kann|konnte|muss|will|hat|hatte|mich|man|mein|meine|diese|dieser|dieses|hier)
  - (zu|zum|zur|auf|von|mit|fur|uber|bei|in|im|an|was|wie|wo|ob|dass|weil|oder|noch|schon|so|sehr|ganz|genau|richtig|halt|eben|mal|doch|wohl|nun|jetzt|heute|moment)
  - (frage|aufgabe|thema|schreiben|machen|gemeint|bedeutet|heisst|geht|gibt|gute|guten|andere|anderes|weitere|weiteres|darauf|daruber|damit|dafur|bro|leute|mann)
  - (有|会|會|能|要|想|说|說|太|很|个|些|那|来|來|出|到|得|再|更|多|好|可|可以|应该|如何|怎样|怎麼|为何|意思|问题|任何|现在|目前|本人|对此|关于|这里|真心|其实|下去|法|办法)
