# Model-written captions for composed sheets. The keys are classes of the Quick, Draw! sketches.
# A known thing has a category and, in each language, three names and a purpose. Only training's wording lacks the third name.
known:
  umbrella:
    category: weather protection
    en: [umbrella, rain cover, parasol, keeps the rain off]
    de: [Regenschirm, Schirm, Regenschutz, damit man trocken bleibt]
    zh: [雨伞, 遮雨伞, 遮阳伞, 下雨不会淋湿]
  basket:
    category: storage and carrying
    en: [basket, shopping basket, hamper, to carry the shopping]
    de: [Korb, Einkaufskorb, Fahrradkorb, zum Transport von Sachen]
    zh: [篮子, 车筐, 购物篮, 可以放东西]
  flashlight:
    category: lighting and display
    en: [flashlight, torch, headlight, to see in the dark]
    de: [Taschenlampe, Lampe, Scheinwerfer, damit man nachts sieht]
    zh: [手电筒, 车灯, 探照灯, 晚上可以照明]
  clock:
    category: lighting and display
    en: [clock, watch, alarm clock, shows the time]
    de: [Uhr, Wecker, Zeitanzeige, zeigt die Zeit an]
    zh: [时钟, 钟表, 闹钟, 可以看时间]
  fan:
    category: comfort and seating
    en: [fan, electric fan, ventilator, cools you in summer]
    de: [Ventilator, Windmaschine, Lüfter, kühlt im Sommer]
    zh: [风扇, 电风扇, 小电扇, 夏天吹风很凉快]
  chair:
    category: comfort and seating
    en: [chair, extra seat, armchair, a friend can sit here]
    de: [Stuhl, zweiter Sitz, Sessel, hier kann ein Freund sitzen]
    zh: [椅子, 座椅, 靠背椅, 朋友可以坐]
  cup:
    category: storage and carrying
    en: [cup, cup holder, mug, to drink on the way]
    de: [Becher, Tasse, Becherhalter, zum Trinken unterwegs]
    zh: [杯子, 水杯, 杯架, 路上可以喝水]
  radio:
    category: sound and communication
    en: [radio, music player, FM radio, to listen to music]
    de: [Radio, Musikbox, Radiogerät, zum Musik hören]
    zh: [收音机, 音乐播放器, 广播, 可以听音乐]
  camera:
    category: special functions
    en: [camera, photo camera, dash cam, takes photos of the trip]
    de: [Kamera, Fotoapparat, Videokamera, macht Fotos von der Fahrt]
    zh: [相机, 照相机, 摄像头, 可以拍照]
  parachute:
    category: safety and security
    en: [parachute, brake parachute, chute, to land softly]
    de: [Fallschirm, Bremsfallschirm, Gleitschirm, damit man weich landet]
    zh: [降落伞, 减速伞, 滑翔伞, 可以安全降落]
  key:
    category: safety and security
    en: [key, lock and key, bike lock, so nobody steals it]
    de: [Schlüssel, Schloss, Fahrradschloss, damit es keiner klaut]
    zh: [钥匙, 车锁, 防盗锁, 不会被偷走]
  flower:
    category: decoration
    en: [flower, flowers, blossom, looks pretty]
    de: [Blume, Blumen, Blüte, sieht schön aus]
    zh: [花, 鲜花, 花朵, 看起来很漂亮]
# Never trained on: the other classes in alphabetical order, dealt out in turn. Names are en, de, zh.
unknown:
  validation:
    airplane: [airplane, Flugzeug, 飞机]
    bucket: [bucket, Eimer, 水桶]
    cell phone: [phone, Handy, 手机]
    couch: [sofa, Sofa, 沙发]
    helicopter: [helicopter, Hubschrauber, 直升机]
    hot air balloon: [balloon, Ballon, 热气球]
    light bulb: [light bulb, Glühbirne, 灯泡]
    map: [map, Landkarte, 地图]
    pillow: [pillow, Kissen, 枕头]
    rainbow: [rainbow, Regenbogen, 彩虹]
    stereo: [stereo, Stereoanlage, 音响]
    sun: [sun, Sonne, 太阳]
    tent: [tent, Zelt, 帐篷]
    windmill: [windmill, Windrad, 风车]
  test:
    backpack: [backpack, Rucksack, 背包]
    campfire: [fire, Feuer, 火焰]
    compass: [compass, Kompass, 指南针]
    headphones: [headphones, Kopfhörer, 耳机]
    helmet: [helmet, Helm, 头盔]
    lantern: [lantern, Laterne, 灯笼]
    lightning: [lightning, Blitz, 闪电]
    megaphone: [megaphone, Megafon, 喇叭]
    purse: [handbag, Handtasche, 手提包]
    star: [star, Stern, 星星]
    suitcase: [suitcase, Koffer, 行李箱]
    television: [television, Fernseher, 电视]
    wheel: [spare wheel, Ersatzrad, 备用轮子]
# What stands round a name. Half of all names stand alone.
frames:
  train:
    en: ["add {}", "{} here", "my {}", "big {}"]
    de: ["mit {}", "{} hier", "{} vorne", "neu: {}"]
    zh: ["加{}", "这里是{}", "大{}", "我的{}"]
  validation:
    en: ["with {}", "{} on top"]
    de: ["{} oben", "dazu {}"]
    zh: ["有{}", "上面的{}"]
  test:
    en: ["new {}", "{} at the back", "small {}"]
    de: ["{} hinten", "extra {}", "{} am Rad"]
    zh: ["装一个{}", "新的{}", "车上有{}"]
# Files of Debian's font packages. No family serves two splits; Noto stands in for further Chinese hands.
fonts:
  train:
    latin: [BecauseWeBuild-Regular.otf, BecauseWeConnect-Regular.otf, BecauseWeCreate-Regular.otf, Breip.ttf]
    zh: [NotoSansCJK-Regular.ttc]
  validation:
    latin: [BecauseWeLearn-Regular.otf, BecauseWeMentor-Regular.otf]
    zh: [NotoSerifCJK-Regular.ttc]
  test:
    latin: [dkg.ttf, BecauseWeOrganize-Regular.otf]
    zh: [LXGWWenKai-Regular.ttf, LXGWWenKai-Light.ttf]
