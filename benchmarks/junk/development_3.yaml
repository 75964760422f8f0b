# Model-written junk that the rules were revised on, after it had been measured once as a held-out set.
no answer:
  en: >-
    i have no idea at all | I dont really know sorry | idk what to put | Can't think of anything else right now | not a clue |
    I do not understand this | i got nothing | no more | I'm done | dont know dont care | I really can't say | no ideas left |
    i don't have any ideas | I never learned this | ask my teacher | nothing really | i dunno lol | I dont now | this makes no sense |
    no idea mate | I can't do this | dont no | nothing to add | I'm not good at science | i cant think | None that I can think of |
    Not applicable | I don't want to answer | ??? idk | i donk know
  de: >-
    keine Ahnung sorry | ich weiß es wirklich nicht | hab keinen Plan | mir fällt leider nichts ein | kein schimmer | weiß nich |
    ich habe keine Ahnung was ich schreiben soll | nichts mehr | keine ahnunk | ich kapier das nicht | fällt mir nicht ein |
    keine weiteren Ideen | k.a | kp man | das hatten wir noch nicht | ich hab keine Lust mehr | ich weiß nichts | ich bin fertig |
    ka was das soll | kann ich nicht beantworten | Weiß ich nicht genau | leider keine Idee | ich weis es nich | nix mehr | ich passe
  zh: >-
    我真的不会 | 不知道呀 | 想不起来了 | 没有答案 | 我不太懂 | 这题不会 | 不知道怎么写 | 我没想到 | 没有什么想法 | 不想回答 | 完全不知道 |
    我也不知道啊 | 还没想好 | 无答案 | 不记得了 | 题目看不懂 | 我想不出别的了 | 没有啦 | 不知道该说什么 | 对不起我不会 | 脑子一片空白 | 不会不会 |
    我放弃 | 没思路 | 不太确定
filler:
  en: TEST | test123 | blah blah blah blah | lorem ipsum | lolol | okay okay | hello world | hahaha lol | yes yes | sample answer
  de: bla bla | test 1 2 3 | Hallo hallo | ähmmm | jaja | hmm ja | blubb | irgendwas halt
  zh: 测试123 | 呵呵呵呵 | 哦 | 嘻嘻 | 随便写的 | 嗯嗯好的 | 哈哈哈不知道 | 啊这
no words:
  any: >-
    .. | ?!?! | ---- | 000 | 99999 | :-) | 😂😂 | ❤️ | ！！！ | ___ | +++ | 12 34 | ;) | @@@ | （）
repetition:
  any: >-
    ssssss | yyyyyyyyyy | dadadadada | n n n n n | xyxyxyxy | üüüü | hehehehehe | z | oooooooh | wawawawa | 呀呀呀呀 | 是是是是是 | 哈嘿哈嘿哈嘿 |
    啦啦啦啦啦啦 | 不不不
mashing:
  en: >-
    sdjkfhsdf | lksdjflksdj | qwertyui | asdfg hjkl | fjdksla | mxncbv | kjashdkjash | dfghdfgh | wqeqweqwe | hjhjhjk | zxcv bnm | aksjdhf |
    poiupoiu | gsdfgsdg | jdjdjdndn | rthrthrth | ksksksk | asdkj123 | LKJHG | vbnvbn fgh | iwuehfiuwe | djfhg | sfsdfs df | yuiyui | bdhsjsbd
  de: >-
    asdfjklö | ölkjhgf | qwertzui | yxcvb | dfjkgöldf | üüpoo | söldkfjs | hgfdsa | kjlökjlö | wertzu | fjösdlf jsöd | cvbcvb | ädöfl | jsjsjdh | tzjtzj
  zh: >-
    阿斯顿发生 | 撒的发生的 | 爱的色放 | 的说法是的发 | 撒大声地 | 阿三大苏打 | 水电费第三方 | 发多少发多少 | 啊士大夫 | 黑胡椒看黄金客户 | 萨达萨达 |
    风格和风格和 | 大撒大撒 | 艾弗森的发 | ajdhsj啊
