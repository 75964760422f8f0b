# Model-written junk that the rules were developed on. The layout is that of held_out.yaml.
no answer:
  en: >-
    I don't know | i dont know. | idk | Idk sorry | I do not know | no idea | No ideas | I have no clue | not sure | nothing |
    n/a | NA | I can't think of anything | cannot think of anything else | i dunno | I dont knwo | idkkkk | I don't understand |
    no | I am out of ideas | don't know what to say | I have no more ideas | nil | dont care | I honestly don't know |
    I really have no idea | dunno sorry | i dont kno | IDK!!! | idk man | no clue at all | I can't think of any more |
    cant think of one | I'm not sure | not sure tbh | nothing comes to mind | I have nothing | none | N/A | n.a. | nope |
    I don't understand the question | i do not know what to write | skip | pass | no answer | no comment | I give up |
    who knows | beats me | I forgot | idc | i dont care | that's all | no more ideas | out of ideas | I dont no | i don't konw |
    dont knw | I haven't got a clue | nothing else | Nothin | ran out of time | this is boring | what? | huh |
    I have no idea what this means | no thanks | sorry I don't know this one | can't answer | unsure | I don’t know lol |
    my mind is blank | couldn't tell you | I dont get it | i have no idea at all | I dont really know sorry | idk what to put |
    Can't think of anything else right now | not a clue | I do not understand this | i got nothing | no more | I'm done |
    dont know dont care | I really can't say | no ideas left | i don't have any ideas | I never learned this | ask my teacher |
    nothing really | i dunno lol | I dont now | this makes no sense | no idea mate | I can't do this | dont no |
    nothing to add | I'm not good at science | i cant think | None that I can think of | Not applicable |
    I don't want to answer | ??? idk | i donk know | I honestly have no clue | idk bro | I don't know the answer |
    Sorry, no idea | can't think of anything | I'm out | nothing at all | i dont understand what to do |
    not really sure about this | I have no answer | no idea what to say | dont know any | I cannot come up with one |
    i don't now | Nothing. | n/a n/a | I don't remember | leave blank | can I go now | I hate this test | no thoughts |
    I have run out of ideas | I'm not creative | i dunt know | don't ask me | I give up lol | thats all i got | no other ideas |
    not sure what you mean | Don't know! | I really do not know | idk tbh | no clue sorry | I can't think of another one |
    dont have any | I have no ideas for this | nothing more | I'm really not sure | i dont know anymore |
    I don't get the question | no response | NONE | I am confused | i odnt know | Dunno. | can't remember |
    I don't know what else to write | this is too hard for me | why do we have to do this | I got no clue | no sorry |
    i dont know anything about this | I'll skip this one | haven't the foggiest | nothing I can think of | I dont knoe |
    brain empty | I'm finished | no idea!! | i cant answer that
  de: >-
    keine Ahnung | kA | k. A. | weiß nicht | ich weiß nicht | Weiss nicht | kein Plan ey | mir fällt nichts mehr ein |
    keine ahung | keine | gar nichts | ich habe keine Idee | ich verstehe die Aufgabe nicht | weiß ich leider auch nicht |
    keine Zeit mehr | Keine Ahnung! | ich hab keine ahnung | keine anung | kein plan | kp | k.A. | KA sorry | weiß ich nicht |
    weis nich | ich weiss es nicht | Ich weiß es leider nicht | mir fällt nichts ein | mir fällt nix mehr ein | nichts |
    nix | keine Idee | keine Ideen mehr | keinen blassen Schimmer | null Ahnung | keine Lust | kein Bock | egal | ist mir egal |
    verstehe die Frage nicht | ich versteh das nicht | keine Angabe | keine Antwort | nö | nein | weiter | fertig |
    woher soll ich das wissen | hab ich vergessen | kann ich nicht | bin mir nicht sicher | das wars | keine Ahnug |
    ich wais nicht | sonst nichts | hä? | puh keine Ahnung ehrlich | da bin ich überfragt | was weiß ich | weiß net |
    mehr weiß ich nicht | keine Ahnung sorry | ich weiß es wirklich nicht | hab keinen Plan | mir fällt leider nichts ein |
    kein schimmer | weiß nich | ich habe keine Ahnung was ich schreiben soll | nichts mehr | keine ahnunk |
    ich kapier das nicht | fällt mir nicht ein | keine weiteren Ideen | k.a | kp man | das hatten wir noch nicht |
    ich hab keine Lust mehr | ich weiß nichts | ich bin fertig | ka was das soll | kann ich nicht beantworten |
    Weiß ich nicht genau | leider keine Idee | ich weis es nich | nix mehr | ich passe | Keine Ahnung!!! |
    ich weiß es nicht mehr | habe keine Ahnung | mir fällt grad nichts ein | kein plan digga | weiss nich | keine idee sorry |
    ich verstehe nicht was ich machen soll | kA ehrlich | das weiß ich nicht | keine Anhung | ich kann das nicht |
    ist mir zu schwer | mehr fällt mir nicht ein | k. Ahnung | ich habe nichts | frag mich nicht |
    weiß ich auch nicht so genau | keine Antwort dazu | ich mag nicht mehr | hab die Frage nicht verstanden | kein Kommentar |
    gar keine | Ich weiß nicht, tut mir leid | keine ahnung man | Ich weiß es einfach nicht | hab keine Idee |
    mir fällt dazu nichts ein | absolut keinen Plan | weis ich nicht | kA!! | ich versteh die Frage nicht | nichts weiter |
    ich kann mir nichts vorstellen | keine Ahnunh | leider nein | ich habe keine Antwort | weiß nicht was ich schreiben soll |
    hab keinen Bock | ich bin mir unsicher | ich gebe auf | sorry kp | fällt mir nix zu ein | k.A. sorry |
    das ist zu schwierig | mehr habe ich nicht | ich weiß nicht warum | null Plan | ich check das nicht
  zh: >-
    不知道 | 不知道。 | 我真不知道 | 没有了 | 想不出来 | 我想不到了 | 不会写 | 没想法 |
    不明白 | 暂时没有 | 不確定 | 我不懂 | 没啥 | bu zhi dao | 我不知道 | 不知道啊 | 真的不知道 |
    不晓得 | 不清楚 | 我也不太清楚 | 不会 | 我不会写 | 不会做 | 想不到 | 想不出来了 |
    实在想不出 | 没有 | 没了 | 无 | 暂无 | 没有想法 | 没想好 | 不懂 | 看不懂题目 | 随便 |
    不想写 | 忘了 | 跳过 | 略 | 不知到 | 不造 | 布吉岛 | bzd | buzhidao | 我不知道怎么回答 | 没什么 |
    就这些 | 太难了 | 不知道写什么 | 老师我不会 | 谁知道呢 | 母鸡啊 | 沒有 | 不知道不知道 |
    无可奉告 | 没有其他的了 | 我没有思路 | 一点头绪都没有 | 不了解 | 我真的不会 | 不知道呀 |
    想不起来了 | 没有答案 | 我不太懂 | 这题不会 | 不知道怎么写 | 我没想到 | 没有什么想法 |
    不想回答 | 完全不知道 | 我也不知道啊 | 还没想好 | 无答案 | 不记得了 | 题目看不懂 |
    我想不出别的了 | 没有啦 | 不知道该说什么 | 对不起我不会 | 脑子一片空白 | 不会不会 |
    我放弃 | 没思路 | 不太确定 | 不知道！ | 我不知道啊 | 真不会 | 想不到了 | 没有了没有了 |
    不是很清楚 | 我不会回答 | 这个我不懂 | 暂时想不到 | 没有任何想法 | 不知道答案 | 无。 |
    我想不出来其他的了 | 不明白题目的意思 | 没啥想法 | 别问我 | 不想做了 | 我没学过 |
    忘记了 | 不知道不会 | 实在不知道 | 答不上来 | 没主意 | 我不晓得 | 到此为止 | 我也不知道 |
    不知道哦 | 不太会 | 想不出了 | 真的没有了 | 不清楚啊 | 我不明白 | 这道题我不会做 |
    没有思路 | 实在是想不到 | 不知道怎么说 | 暂无想法 | 不懂不懂 | 我忘了 | 没想出来 |
    不想写了 | 啥也不知道 | 我答不出来 | 没得 | 不知道耶 | 太难了不会 | 没有别的想法了 |
    我不理解 | 写不出来 | 以后再说
filler:
  en: >-
    Test | this is a test | filler | Lorem ipsum | blah | etc | hehe | uhh | random text | asdf test | test | testing 123 |
    test test | blah blah | bla | lorem ipsum dolor sit amet | lol | lmao | haha | ok | okay | yes | hello | hi | hmm | ummm |
    whatever | stuff | something | xxx | abc | abcdefg | xyz | answer | my answer here | foo bar | yada yada yada | meh | bruh |
    placeholder | TEST | test123 | blah blah blah blah | lorem ipsum | lolol | okay okay | hello world | hahaha lol | yes yes |
    sample answer | testing testing | Test 1 | blahblah | Lorem ipsum dolor sit amet, consectetur adipiscing elit | LOL |
    ok ok | hi there | uhhhh | gibberish | test answer | Testing... | bla bla bla | lorem ipsum dolor | haha lol | okay then |
    hey hey | hmmmmm | yeah | insert answer here
  de: >-
    blablabla | Hallo Test | äh | Platzhalter | und so weiter | Test Test | blabla | bla bla bla | hallo | ja | naja | ähm |
    ääääh | irgendwas | keks keks keks keks | hihi | tschüss | pff | usw. | lalala | Antwort | joa | dies das | Text |
    tja | bla bla | test 1 2 3 | Hallo hallo | ähmmm | jaja | hmm ja | blubb | irgendwas halt | Test! | bla bla blubb |
    hallo? | äääh | na ja | okay danke | hihihi | Lückenfüller | Test 123 | blablablabla | Hallo! | öhm | ja ja ja |
    ok gut | hahaha | irgendein Text
  zh: >-
    测试测试 | 哈哈哈 | 嗯嗯 | 呃 | 随便填的 | 测试 | 测试一下 | 哈哈 | 呵呵 | 嗯 | 哦哦 | 好的 |
    你好 | 嘿嘿嘿 | 随便写写 | 凑字数 | 啦啦啦 | 额 | 一二三四五 | 巴拉巴拉 | 无语 | 阿巴阿巴 |
    是的 | 666 | 等等 | 测试123 | 呵呵呵呵 | 哦 | 嘻嘻 | 随便写的 | 嗯嗯好的 | 哈哈哈不知道 |
    啊这 | 测试测试测试 | 哈哈哈哈 | 嗯。 | 呵呵哒 | 哦哦哦 | 好 | 随便啦 | 你好你好 | 测试。 |
    哈哈哈哈哈 | 嗯嗯嗯 | 嘿嘿 | 噢 | 好的好的 | 随便写点 | 谢谢老师
no words:
  any: >-
    . | ?! | 42 | 1 2 3 | 🙂🙂 | ——— | 、、、 | :D | T_T | (^o^) | ? | ??? | ... | - | -- | !!!!! | 123 |
    123456789 | 0 | 111111 | :) | :-( | ^^ | 😀 | 🤷‍♂️ | 👍👍👍 | 。。。 | ？？ | …… | / | *** |
    #$%&@ | ¯\_(ツ)_/¯ | xD | :P | <3 | 1+1=2 | o_O | ~~~ | 3.14 | .. | ?!?! | ---- | 000 | 99999 | :-) | 😂😂 | ❤️ |
    ！！！ | ___ | +++ | 12 34 | ;) | @@@ | （） | .... | ???!!! | -_- | 1234 | 7 | :( | 🤔 | 💩💩💩 | ，，， |
    === | %%% | 5 5 5 | ^_^ | !@#$ | —— | ..... | ?? | :/ | 0000 | 12345678 | 100% | 😴 | 🙈🙉🙊 | ；；； |
    <<>> | ### | 9 9 | >_< | *-* | ～
repetition:
  any: >-
    aaa | hhhhhhh | abcabcabc | hahhahaha | j j j j | q | 啊啊啊啊啊 | 哒哒哒哒 | 咕噜咕噜咕噜 | aaaabbbbcccc |
    aaaaaaa | zzzzz | kkkk | ababababab | jajajaja | hahahahah | dododododo | a a a a a | xoxoxoxo | eeeeeeeeeee e | qqqwwweee |
    mmmmmmh | ööööö | nanananana | lolololol | x | f | bbbbbbbbbbn | asdasdasd | 啊啊啊 | 的的的的的 |
    哈哈哈哈哈哈哈 | 一一一一 | 好好好好 | 我我我我我 | 哇啦哇啦哇啦 | 呜呜呜呜 |
    啊啊啊哦哦哦 | 嗯嗯嗯嗯嗯啊 | 滴滴滴滴 | ssssss | yyyyyyyyyy | dadadadada | n n n n n | xyxyxyxy |
    üüüü | hehehehehe | z | oooooooh | wawawawa | 呀呀呀呀 | 是是是是是 | 哈嘿哈嘿哈嘿 | 啦啦啦啦啦啦 |
    不不不 | dddddddd | AAAAAA | fafafafa | k k k k | opopopop | ßßßß | huhuhuhu | m | eeeeeeew | tatatatata |
    额额额额 | 了了了了了 | 叽里叽里叽里 | 哦哦哦啊啊啊啊 | 人人人人 | gggggg | XXXXXXX | mimimimi |
    l l l l | erererer | äääää | hohohoho | b | uuuuuuuuh | bobobobo | 噢噢噢噢 | 在在在在 | 哗啦哗啦哗啦 |
    嘿嘿嘿哈哈哈哈 | 天天天天天
mashing:
  en: >-
    asdf | asdfghjkl | qwerty | jkl | sdfsdf | lkjhg | dkfjgh | sjdhfksjd | fdsa fdsa | zxczxc | alskdjf | ghjghj | weuirhwe |
    ASDF | kdjf kdjf slk | asd123 | hdhdhd jsjs | qazwsx | efwef | jhbjhb | asd | qwe | ertert | sadsad asd | asdfjkl; |
    qwertyuiop | zxcvbnm | sdkfjhsdkjfh | aslkdjalskd | jfkdlsjfkdls | hjkl | fghfgh | wefwefwef | lkjlkj | poiuyt |
    dsfgsdfg sdfg | kjh kjh kjhg | awdawd | ewrtewrt | nvmcnvm | uiouio | gfdgdfgdf | sadfasdf | ajshd ajsdh kajsd | ASDFGH |
    JKDFHGKJ | qweqwe | oiwejfoiwej | rtyrty | xcvxcv | a;sldkfj | jjkkjkjk | fjdk | dfg | hgfhgf hgf | iuhiuh | 1q2w3e4r |
    h3j4k2h5 | bnmbnm,. | erfgerg | sdvsdv | uyguyg | mnbv cxz | wasd | sdjkfhsdf | lksdjflksdj | qwertyui | asdfg hjkl |
    fjdksla | mxncbv | kjashdkjash | dfghdfgh | wqeqweqwe | hjhjhjk | zxcv bnm | aksjdhf | poiupoiu | gsdfgsdg | jdjdjdndn |
    rthrthrth | ksksksk | asdkj123 | LKJHG | vbnvbn fgh | iwuehfiuwe | djfhg | sfsdfs df | yuiyui | bdhsjsbd | asdfasdf |
    jkljkljkl | sdlkfjsdlkf | qwerqwer | hgjfkd | cvbnm | askjdhaskd | fdgdfgdfg | lkjasd lkjasd | ewqewq | ghfjdks | zxczxcv |
    oiuoiuy | dsjkhf sdkjh | nbvnbv | wrgwrg | jsjdjfj | sdf sdf sdf | ASDASD | kfjgnv | tyuityui | aoisjdoaisj | qwdqwd |
    xncmvn | hdjsk | asdfghj | lkjhlkjh | sdfjhsdkfj | qwertyqwerty | fjghdk | zxcvb | alksjdlaksjd | dgfhdfgh | jkh jkh jk |
    rewrew | hfjdhfj | cxvxcv | iopiop | skdjfh skdjf | mnmnbv | ergerg | hshshdh | dfg dfg | QWEQWE | nfjvkd | uytuyt |
    pojsdpfoj | wdwdwq | bvcnbv | jdksl
  de: >-
    sdfghjklö | qwertzu | yxcv | öalskdj | ölöl klö | fgjhöä | tzuio | lököl | qwertz | qwertzuiop | yxcvbnm |
    asdfghjklöä | jklö | ölkjölkj | öäöäüü | sdfölkj | üpoiu | fjfjdkdkslsl | aösldkfj | tzutzu | hjgjhg jhg |
    yxcyxc | ökdsfjgö | äölk äölk | dfgdfg dfg | uztuzt | lkösdf | rtzrtz | gbhnjm | püpüo | ydfgydfg | kjsdhf ksjdh |
    mnbvcxy | asdfjklö | ölkjhgf | qwertzui | yxcvb | dfjkgöldf | üüpoo | söldkfjs | hgfdsa | kjlökjlö | wertzu |
    fjösdlf jsöd | cvbcvb | ädöfl | jsjsjdh | tzjtzj | jklöjklö | qwertzuiopü | asdöfkj | yxcvyxcv | lökjlökj |
    fghjklöä | üäöüäö | sdkfjö sdf | uiopü | dkdkdkfj | ztrewq | mnbmnb | ökjhg | gfhfgh | aödkfjaö | ölkölk |
    asdfghjklö | sdöfkjsd | yxcvbn | kjölkjö | hjklöä | püöä | dfkgjö dfg | tzuiop | fkfkfjdj | rewq | nbmnbm |
    äölkj | hgjfhg | jsdöfjk
  zh: >-
    阿斯顿 | 撒地方撒地方 | 是的发送到发 | 阿达萨达撒 | 发大水发大厦 | 士大夫似的 |
    打发打发的撒 | 尽快了解快乐 | 啊速度发 | 鑫龘靐齉爨 | 阿斯顿发 | 阿斯蒂芬 | 撒打算打算 |
    发士大夫撒 | 的风格的风格 | 阿萨德阿萨德 | 水电费水电费是 | 啊实打实大 | 就开了就开了 |
    撒旦法撒旦 | 大师傅士大夫 | 斯蒂芬斯蒂芬 | 去玩儿去玩儿体 | 规划局规划局快 |
    爱上打发斯蒂芬 | 发撒打发 | 啊手动阀手动阀 | 和健康会尽快 | 锟斤拷锟斤拷 | sdfa啊是的 |
    阿斯顿asd | 的撒范德萨 | 看见了看见立刻 | zhsjdh | shdjs djsj | 阿斯顿发生 | 撒的发生的 |
    爱的色放 | 的说法是的发 | 撒大声地 | 阿三大苏打 | 水电费第三方 | 发多少发多少 |
    啊士大夫 | 黑胡椒看黄金客户 | 萨达萨达 | 风格和风格和 | 大撒大撒 | 艾弗森的发 | ajdhsj啊 |
    阿斯顿发撒 | 是打发打发 | 撒旦撒旦 | 的撒的撒 | 啊打发 | 发生的发生的 | 阿达是的 |
    士大夫撒地方 | 合金钢好几个 | 大师的撒 | 啊沙发沙发 | 阿斯达克 | 如同一人 |
    手动阀实打实 | 啊sdfsd | 阿斯顿法国 | 撒打发士大夫 | 的说法都是 | 啊是大 | 发射点发射点 |
    阿迪斯发 | 萨芬撒 | 第三方第三方 | 好几款好几款 | 大撒旦 | 是大法官 | 阿三地方 |
    请问请问 | 实打实的撒 | dfg阿斯顿
