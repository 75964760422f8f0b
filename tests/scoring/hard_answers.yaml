# Model-written real answers that look like noise. " | " separates them.
acronyms, formulae and units: >-
  fMRI | GPS | add gps | LED | LEDs | CO2 | co2 | h2o | H2SO4 | c6h12o6 | C6H12O6 | NaCl | NaHCO3 | E=mc2 | F=ma |
  v=s/t | 3D | LKW | lkw | Pkw | AAA battery | DNA test | pH | pH 7 | mRNA | CRISPR | LGBTQ | HVAC | RFID | WLAN |
  wifi | Wi-Fi | x-ray | UV-B | CCTV | cctv | USB-C | MP3 | R2D2 | PS5 | 5G | 4x4 | TV, PC | gps, usb, led | DVD/CD |
  iPad | YouTube | TikTok | mAh | 100 km/h | 20 kg | CT, MRT | EEG EKG | U.S.A. | z.B. Öl | DIY | BBQ | PVC |
  t-shirt | H2O + CO2 | O2/CO2 | VR AR
short words, and words from few keys: >-
  ski | axe | sky | gym | lynx | rhythm | sphinx | larynx | quiz | jazz | yoyo | kayak | awl | flask | salads | gas |
  ash | sad dad | a flag | glass | Glas | Fass | Saal | Jagd | Skala | Kajak | Öl | Säge | Axt | Obst | Pfeil |
  Topf | Zopf | Löffel | Wauwau | bonbon | pompom | tuktuk | tree | water | power | pottery | tower | were wet |
  sewer | dress | desert | pool | loop | milk | junk
German compounds: >-
  Wurfwaffe | Wurfziel | Spucknapf | Maulwurf | Föhnweitwurf | Fernrohr | Schifffahrt | Kopfschmuck | Impfpflicht |
  Sägespäne
slips: >-
  weapn | wepon | dorstop | papperwieght | thrwo it | bcuz hot | sunnnn | HOT SUN | wAtEr | THe sun
other languages: >-
  gwóźdź | rzezba | wsuwki | szczotka | vrh | zmrzlina | çekiç | kyynel | ijsvrij | oiseau | cuchillo | nước
rare Chinese words, and those with home-row initials: >-
  饕餮 | 魑魅魍魉 | 囫囵吞枣 | 蛐蛐罐 | 箜篌 | 熔炉坩埚 | 砝码 | 镊子 | 鱿鱼 | 阿司匹林 |
  阿凡达 | 萨克斯 | 披萨 | 撒盐 | 撒肥 | 撒哈拉 | 爱迪生 | 达芬奇 | 法拉第 | 发电 | 沙发 |
  放大 | 发射 | 打水 | 电风扇 | 手动发电 | 打发时间 | 大风 | 是风 | 防辐射 | 打广告
traditional Chinese, Japanese and mixed scripts: >-
  當書籤 | 擋門 | 鑰匙圈 | 燒杯 | 顯微鏡 | 醃蘿蔔 | 漬物石 | 文鎮 | 植木鉢 | 画鋲 | 加GPS |
  LED灯 | 测pH | U盘 | 卡拉OK
near to refusals and filler: >-
  I would be bored | I could not write | ich wäre müde | 我会很累 | it is too hard | it's empty |
  the ice is too hard | Is it tired? | Why is it so hard? | Can I go there? | What is this? | no time to sleep |
  they are bored | Ohm | write something | say hello | ask a question | ask it questions | make a quiz | a test |
  text | God | good luck | rip it | teacher | 写字 | 做题 | 出题 | 母鸡 | 保密 | 难闻 | 不会死 |
  不能写 | 没有人 | 我不能飞 | 好玩 | 太空 | 太重 | das ist schwer | das ist leer | that is empty |
  keine Lösung | kein Sinn | Mist | Kopf | weiß | nicht weiß | I can't stop | I can't get up | I cannot feel it |
  ich kann nicht raus | nothing would stop | no brain | my head hurts | 回家 | 不能回家 | 好复杂 | 测试它 |
  天 | 空白 | 哪吒 | 撒 | 滴 | 滴答 | 捏 | 捏捏 | 亲亲 | 那个 | How do I know it is alive |
  is there no way up? | Can it answer the question? | can it not answer the question | I think there is no way |
  I am not tired | I don't get lost | get me out of here | place holder | I can't see | 我不累 | 我找不到 |
  nothing to use | it is difficult to know | no use | hard to use | 不用 | 不用写 | 不用想 | 没有生物 |
  教学 | 难用 | kein Unterricht | no class | no physics | 我不用上课 | 难以想象 | no words | placeholder |
  Platzhalter | 打酱油 | 哇哈哈 | Can I leave? | nose | Wut | end
mixed: >-
  I don't know, maybe the sun is hotter | they don't know the song | no water | no one | Is it boring? |
  keine Heizung | keine Nahrung | 没有空调 | 有没有水 | 真空 | 水 | 星星 | 研究研究 |
  电风扇发电 | Angstschweiß | Wurfpfeil | Herbstschmuck | abfeuern | Abfall | Briefbescxhwerer | Nonne | noose |
  typewriter | glass flask | a salad | tutu | couscous | sooooo hot | teh watr is hoter | źdźbło |
  przycisk do drzwi | chrząszcz | מזלג | молоток | 물 | पानी | ドアストッパー | 糍粑
