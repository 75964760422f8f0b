# Model-written junk that the rules were revised on, after it had been measured once as a held-out set.
no answer:
  en: >-
    I really have no idea | dunno sorry | i dont kno | IDK!!! | idk man | no clue at all | I can't think of any more |
    cant think of one | I'm not sure | not sure tbh | nothing comes to mind | I have nothing | none | N/A | n.a. | nope |
    I don't understand the question | i do not know what to write | skip | pass | no answer | no comment | I give up |
    who knows | beats me | I forgot | idc | i dont care | that's all | no more ideas | out of ideas | I dont no |
    i don't konw | dont knw | I haven't got a clue | nothing else | Nothin | ran out of time | this is boring |
    what? | huh | I have no idea what this means | no thanks | sorry I don't know this one | can't answer | unsure |
    I don’t know lol | my mind is blank | couldn't tell you | I dont get it
  de: >-
    Keine Ahnung! | ich hab keine ahnung | keine anung | kein plan | kp | k.A. | KA sorry | weiß ich nicht | weis nich |
    ich weiss es nicht | Ich weiß es leider nicht | mir fällt nichts ein | mir fällt nix mehr ein | nichts | nix |
    keine Idee | keine Ideen mehr | keinen blassen Schimmer | null Ahnung | keine Lust | kein Bock | egal | ist mir egal |
    verstehe die Frage nicht | ich versteh das nicht | keine Angabe | keine Antwort | nö | nein | weiter | fertig |
    woher soll ich das wissen | hab ich vergessen | kann ich nicht | bin mir nicht sicher | das wars | keine Ahnug |
    ich wais nicht | sonst nichts | hä? | puh keine Ahnung ehrlich | da bin ich überfragt | was weiß ich | weiß net |
    mehr weiß ich nicht
  zh: >-
    我不知道 | 不知道啊 | 真的不知道 | 不晓得 | 不清楚 | 我也不太清楚 | 不会 | 我不会写 | 不会做 | 想不到 | 想不出来了 | 实在想不出 |
    没有 | 没了 | 无 | 暂无 | 没有想法 | 没想好 | 不懂 | 看不懂题目 | 随便 | 不想写 | 忘了 | 跳过 | 略 | 不知到 | 不造 | 布吉岛 |
    bzd | buzhidao | 我不知道怎么回答 | 没什么 | 就这些 | 太难了 | 不知道写什么 | 老师我不会 | 谁知道呢 | 母鸡啊 | 沒有 | 不知道不知道 |
    无可奉告 | 没有其他的了 | 我没有思路 | 一点头绪都没有 | 不了解
filler:
  en: >-
    test | testing 123 | test test | blah blah | bla | lorem ipsum dolor sit amet | lol | lmao | haha | ok | okay | yes |
    hello | hi | hmm | ummm | whatever | stuff | something | xxx | abc | abcdefg | xyz | answer | my answer here | foo bar |
    yada yada yada | meh | bruh | placeholder
  de: >-
    Test Test | blabla | bla bla bla | hallo | ja | naja | ähm | ääääh | irgendwas | keks keks keks keks | hihi | tschüss | pff |
    usw. | lalala | Antwort | joa | dies das | Text | tja
  zh: >-
    测试 | 测试一下 | 哈哈 | 呵呵 | 嗯 | 哦哦 | 好的 | 你好 | 嘿嘿嘿 | 随便写写 | 凑字数 | 啦啦啦 | 额 | 一二三四五 | 巴拉巴拉 | 无语 | 阿巴阿巴 |
    是的 | 666 | 等等
no words:
  any: >-
    ? | ??? | ... | - | -- | !!!!! | 123 | 123456789 | 0 | 111111 | :) | :-( | ^^ | 😀 | 🤷‍♂️ | 👍👍👍 | 。。。 | ？？ | …… | / | *** |
    #$%&@ | ¯\_(ツ)_/¯ | xD | :P | <3 | 1+1=2 | o_O | ~~~ | 3.14
repetition:
  any: >-
    aaaaaaa | zzzzz | kkkk | ababababab | jajajaja | hahahahah | dododododo | a a a a a | xoxoxoxo | eeeeeeeeeee e | qqqwwweee |
    mmmmmmh | ööööö | nanananana | lolololol | x | f | bbbbbbbbbbn | asdasdasd | 啊啊啊 | 的的的的的 | 哈哈哈哈哈哈哈 | 一一一一 |
    好好好好 | 我我我我我 | 哇啦哇啦哇啦 | 呜呜呜呜 | 啊啊啊哦哦哦 | 嗯嗯嗯嗯嗯啊 | 滴滴滴滴
mashing:
  en: >-
    asdfjkl; | qwertyuiop | zxcvbnm | sdkfjhsdkjfh | aslkdjalskd | jfkdlsjfkdls | hjkl | fghfgh | wefwefwef | lkjlkj | poiuyt |
    dsfgsdfg sdfg | kjh kjh kjhg | awdawd | ewrtewrt | nvmcnvm | uiouio | gfdgdfgdf | sadfasdf | ajshd ajsdh kajsd | ASDFGH |
    JKDFHGKJ | qweqwe | oiwejfoiwej | rtyrty | xcvxcv | a;sldkfj | jjkkjkjk | fjdk | dfg | hgfhgf hgf | iuhiuh | 1q2w3e4r | h3j4k2h5 |
    bnmbnm,. | erfgerg | sdvsdv | uyguyg | mnbv cxz | wasd
  de: >-
    qwertz | qwertzuiop | yxcvbnm | asdfghjklöä | jklö | ölkjölkj | öäöäüü | sdfölkj | üpoiu | fjfjdkdkslsl | aösldkfj | tzutzu |
    hjgjhg jhg | yxcyxc | ökdsfjgö | äölk äölk | dfgdfg dfg | uztuzt | lkösdf | rtzrtz | gbhnjm | püpüo | ydfgydfg | kjsdhf ksjdh | mnbvcxy
  zh: >-
    阿斯顿发 | 阿斯蒂芬 | 撒打算打算 | 发士大夫撒 | 的风格的风格 | 阿萨德阿萨德 | 水电费水电费是 | 啊实打实大 | 就开了就开了 | 撒旦法撒旦 |
    大师傅士大夫 | 斯蒂芬斯蒂芬 | 去玩儿去玩儿体 | 规划局规划局快 | 爱上打发斯蒂芬 | 发撒打发 | 啊手动阀手动阀 | 和健康会尽快 | 锟斤拷锟斤拷 |
    sdfa啊是的 | 阿斯顿asd | 的撒范德萨 | 看见了看见立刻 | zhsjdh | shdjs djsj
