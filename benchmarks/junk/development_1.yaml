# Model-written junk that the rules were developed on. The layout is that of held_out.yaml.
no answer:
  en: >-
    I don't know | i dont know. | idk | Idk sorry | I do not know | no idea | No ideas | I have no clue | not sure | nothing | n/a |
    NA | I can't think of anything | cannot think of anything else | i dunno | I dont knwo | idkkkk | I don't understand | no |
    I am out of ideas | don't know what to say | I have no more ideas | nil | dont care | I honestly don't know
  de: >-
    keine Ahnung | kA | k. A. | weiß nicht | ich weiß nicht | Weiss nicht | kein Plan ey | mir fällt nichts mehr ein | keine ahung |
    keine | gar nichts | ich habe keine Idee | ich verstehe die Aufgabe nicht | weiß ich leider auch nicht | keine Zeit mehr
  zh: 不知道 | 不知道。 | 我真不知道 | 没有了 | 想不出来 | 我想不到了 | 不会写 | 没想法 | 不明白 | 暂时没有 | 不確定 | 我不懂 | 没啥 | bu zhi dao
filler:
  en: Test | this is a test | filler | Lorem ipsum | blah | etc | hehe | uhh | random text | asdf test
  de: blablabla | Hallo Test | äh | Platzhalter | und so weiter
  zh: 测试测试 | 哈哈哈 | 嗯嗯 | 呃 | 随便填的
no words:
  any: >-
    . | ?! | 42 | 1 2 3 | 🙂🙂 | ——— | 、、、 | :D | T_T | (^o^)
repetition:
  any: aaa | hhhhhhh | abcabcabc | hahhahaha | j j j j | q | 啊啊啊啊啊 | 哒哒哒哒 | 咕噜咕噜咕噜 | aaaabbbbcccc
mashing:
  en: >-
    asdf | asdfghjkl | qwerty | jkl | sdfsdf | lkjhg | dkfjgh | sjdhfksjd | fdsa fdsa | zxczxc | alskdjf | ghjghj | weuirhwe | ASDF |
    kdjf kdjf slk | asd123 | hdhdhd jsjs | qazwsx | efwef | jhbjhb | asd | qwe | ertert | sadsad asd
  de: sdfghjklö | qwertzu | yxcv | öalskdj | ölöl klö | fgjhöä | tzuio | lököl
  zh: 阿斯顿 | 撒地方撒地方 | 是的发送到发 | 阿达萨达撒 | 发大水发大厦 | 士大夫似的 | 打发打发的撒 | 尽快了解快乐 | 啊速度发 | 鑫龘靐齉爨
