# Model-written junk that the rules were revised on, after it had been measured once as a held-out set.
no answer:
  en: >-
    I honestly have no clue | idk bro | I don't know the answer | Sorry, no idea | can't think of anything | I'm out | nothing at all |
    i dont understand what to do | not really sure about this | I have no answer | no idea what to say | dont know any | I cannot come up with one |
    i don't now | Nothing. | n/a n/a | I don't remember | leave blank | can I go now | I hate this test | no thoughts | I have run out of ideas |
    I'm not creative | i dunt know | don't ask me | I give up lol | thats all i got | no other ideas | not sure what you mean | Don't know!
  de: >-
    Keine Ahnung!!! | ich weiß es nicht mehr | habe keine Ahnung | mir fällt grad nichts ein | kein plan digga | weiss nich | keine idee sorry |
    ich verstehe nicht was ich machen soll | nix | kA ehrlich | das weiß ich nicht | keine Anhung | ich kann das nicht | ist mir zu schwer |
    mehr fällt mir nicht ein | k. Ahnung | ich habe nichts | frag mich nicht | weiß ich auch nicht so genau | keine Antwort dazu | ich mag nicht mehr |
    hab die Frage nicht verstanden | kein Kommentar | gar keine | Ich weiß nicht, tut mir leid
  zh: >-
    不知道！ | 我不知道啊 | 真不会 | 想不到了 | 没有了没有了 | 不是很清楚 | 我不会回答 | 这个我不懂 | 暂时想不到 | 没有任何想法 | 不知道答案 | 无。 |
    我想不出来其他的了 | 不明白题目的意思 | 没啥想法 | 别问我 | 不想做了 | 我没学过 | 忘记了 | 不知道不会 | 实在不知道 | 答不上来 | 没主意 | 我不晓得 | 到此为止
filler:
  en: testing testing | Test 1 | blahblah | Lorem ipsum dolor sit amet, consectetur adipiscing elit | LOL | ok ok | hi there | uhhhh | yes | gibberish
  de: Test! | bla bla blubb | hallo? | äääh | na ja | okay danke | hihihi | Lückenfüller
  zh: 测试测试测试 | 哈哈哈哈 | 嗯。 | 呵呵哒 | 哦哦哦 | 好 | 随便啦 | 你好你好
no words:
  any: >-
    .... | ???!!! | -_- | 1234 | 7 | :( | 🤔 | 💩💩💩 | ，，， | === | %%% | 5 5 5 | ^_^ | !@#$ | ——
repetition:
  any: >-
    dddddddd | AAAAAA | fafafafa | k k k k | opopopop | ßßßß | huhuhuhu | m | eeeeeeew | tatatatata | 额额额额 | 了了了了了 | 叽里叽里叽里 | 哦哦哦啊啊啊啊 | 人人人人
mashing:
  en: >-
    asdfasdf | jkljkljkl | sdlkfjsdlkf | qwerqwer | hgjfkd | cvbnm | askjdhaskd | fdgdfgdfg | lkjasd lkjasd | ewqewq | ghfjdks | zxczxcv | oiuoiuy |
    dsjkhf sdkjh | nbvnbv | wrgwrg | jsjdjfj | sdf sdf sdf | ASDASD | kfjgnv | tyuityui | aoisjdoaisj | qwdqwd | xncmvn | hdjsk
  de: >-
    jklöjklö | qwertzuiopü | asdöfkj | yxcvyxcv | lökjlökj | fghjklöä | üäöüäö | sdkfjö sdf | uiopü | dkdkdkfj | ztrewq | mnbmnb | ökjhg | gfhfgh | aödkfjaö
  zh: >-
    阿斯顿发撒 | 是打发打发 | 撒旦撒旦 | 的撒的撒 | 啊打发 | 发生的发生的 | 阿达是的 | 士大夫撒地方 | 合金钢好几个 | 大师的撒 | 啊沙发沙发 | 阿斯达克 |
    如同一人 | 手动阀实打实 | 啊sdfsd
