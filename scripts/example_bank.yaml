# Model-written ideas for the example cohort. No student wrote any of them.
# An item lists its concepts from the most to the least common; "|" separates the wordings of one concept.
classroom:
  - en: climate change|because of climate change|global warming|The earth is getting warmer|the climate got warmer
    de: Klimawandel|wegen dem Klimawandel|Erderwärmung|Die Erde wird immer wärmer|das Klima ist wärmer geworden
    zh: 全球变暖|因为全球气候变暖|气候变暖了|地球越来越热了|气候变化
  - en: the heating is turned up|They got a better heater|someone turned the heating higher|the heating is on more|new heaters
    de: Die Heizung ist höher gedreht|bessere Heizung|es wird mehr geheizt|neue Heizung|jemand hat die Heizung aufgedreht
    zh: 暖气开得更大了|教室装了暖气|换了更好的暖气|有人把暖气调高了|暖气更热了
  - en: more kids in the class|There are more students now|more people in the room|the class has more children
    de: mehr Schüler in der Klasse|Es sind mehr Kinder im Raum|mehr Leute im Zimmer|die Klasse hat jetzt mehr Schüler
    zh: 教室里的人变多了|学生比以前多|班里同学更多了|人多了所以热
  - en: more computers in the room|The computers give off heat|laptops get hot|there are lots of computers running now
    de: mehr Computer im Raum|Die Computer geben Wärme ab|Laptops werden heiß|es laufen viele Computer
    zh: 教室里有了电脑|电脑会散热|电脑变多了|电脑一直开着发热
  - en: the walls are better insulated|better insulation|They put insulation in the walls|the school was insulated
    de: bessere Dämmung|Die Wände sind besser isoliert|die Schule wurde gedämmt|bessere Isolierung
    zh: 墙壁更保温了|墙上加了保温层|教室保温更好|墙的隔热材料更好了
  - en: the windows stay shut|Nobody opens the windows|they don't open the windows anymore|windows are always closed
    de: Die Fenster bleiben zu|es wird weniger gelüftet|keiner macht die Fenster auf|die Fenster sind immer geschlossen
    zh: 没有开窗户|窗户一直关着|不开窗通风|同学们不爱开窗
  - en: more sun shines in|The sun shines into the room more|more sunlight|it is sunnier now
    de: Die Sonne scheint mehr herein|mehr Sonne|die Sonne scheint stärker ins Zimmer|mehr Sonnenlicht
    zh: 阳光照进来更多了|太阳更晒了|阳光更强|太阳直射教室
  - en: the thermometer is broken|The old thermometer was wrong|the thermometer shows the wrong number
    de: Das Thermometer ist kaputt|das alte Thermometer war ungenau|Thermometer zeigt falsch an
    zh: 温度计坏了|以前的温度计不准|温度计有误差
  - en: more exhaust from cars|Cars make more fumes|too much car exhaust
    de: mehr Autoabgase|Abgase von den Autos|es fahren mehr Autos mit Abgasen
    zh: 汽车尾气变多了|汽车排放太多尾气|路上的汽车尾气
  - en: the trees outside were cut down|They chopped down the tree that gave shade|no more trees in front of the school
    de: Die Bäume davor wurden gefällt|kein Baum macht mehr Schatten|der große Baum ist weg
    zh: 窗外的树被砍了|没有大树遮阴了|学校的树变少了
  - en: the lamps give off heat|There are more lights on|hotter light bulbs
    de: Die Lampen geben Wärme ab|mehr Lampen|die Glühbirnen werden heiß
    zh: 电灯会发热|教室里的灯更多了|灯泡很烫
  - en: new double glazed windows|The new windows have thicker glass|thicker window panes
    de: neue Fenster mit Doppelglas|dickere Fensterscheiben|Die Scheiben sind jetzt dreifach verglast
    zh: 换了双层玻璃|窗户玻璃变厚了|新的玻璃更厚
  - en: the air conditioning broke|They took out the air conditioner|no air conditioning
    de: Die Klimaanlage ist kaputt|keine Klimaanlage mehr|Klimaanlage ausgeschaltet
    zh: 空调坏了|没有开空调|空调被拆掉了
  - en: the kids run around more|Everyone is hot from sports|children move more and sweat
    de: Die Kinder toben mehr|alle kommen verschwitzt vom Sport|die Schüler bewegen sich mehr
    zh: 同学们跑来跑去|刚上完体育课很热|大家运动多了
  - en: the hole in the ozone layer|The ozone layer is thinner
    de: Ozonloch|Die Ozonschicht ist dünner
    zh: 臭氧层被破坏了|臭氧层有空洞
  - en: the room was made smaller|The classroom is smaller now
    de: Der Raum wurde verkleinert|das Zimmer ist kleiner
    zh: 教室变小了|教室被隔成了小间
  - en: a factory was built next door|Factories nearby give off heat
    de: Nebenan steht jetzt eine Fabrik|Fabriken in der Nähe
    zh: 旁边建了工厂|附近的工厂排热气
  - en: the walls were painted black|dark paint soaks up heat
    de: Die Wände wurden schwarz gestrichen|dunkle Wandfarbe
    zh: 墙被刷成了黑色|深色的墙吸热
  - en: the thermometer hangs in another place|They moved the thermometer higher up
    de: Das Thermometer hängt woanders|es wurde weiter oben gemessen
    zh: 温度计换了位置|温度计挂得更高了
  - en: everyone charges their phones|phones get warm
    de: alle laden ihre Handys|Handys werden warm
    zh: 大家都在给手机充电|手机会发烫
  - en: there is a carpet now|a thick carpet keeps it warm
    de: Es liegt jetzt ein Teppich drin|dicker Teppichboden
    zh: 铺了地毯|地上有厚厚的地毯
  - en: the city grew around the school|tall buildings block the wind
    de: Die Stadt ist um die Schule gewachsen|Hochhäuser halten den Wind ab
    zh: 周围的高楼挡住了风|城市热岛效应
  - en: they took the curtains down|The blinds are broken
    de: Die Vorhänge sind weg|die Jalousien sind kaputt
    zh: 窗帘被拆了|没有拉窗帘
  - en: the school kitchen is underneath now|they cook lunch next door
    de: Die Schulküche ist jetzt darunter|nebenan wird gekocht
    zh: 楼下变成了食堂|隔壁在做饭
  - en: they measured at noon|It was measured at a different time of day
    de: Es wurde mittags gemessen|andere Uhrzeit beim Messen
    zh: 是在中午测量的|测量的时间不一样
  - en: the school day is longer|The room is used in the evening too
    de: Der Schultag ist länger|das Zimmer wird auch abends benutzt
    zh: 上课时间更长了|晚上教室也有人用
  - en: the class has a lizard with a heat lamp|a warm tank for the class pet
    de: Die Klasse hat ein Terrarium mit Wärmelampe|eine Echse braucht es warm
    zh: 班里养了要加热的乌龟|鱼缸里有加热棒
  - en: a volcano is waking up under the school|hot lava under the ground
    de: Unter der Schule erwacht ein Vulkan|heiße Lava im Boden
    zh: 学校下面有火山|地下有岩浆
  - en: the earth moved closer to the sun|We are nearer to the sun
    de: Die Erde ist näher an der Sonne|die Erdbahn hat sich verschoben
    zh: 地球离太阳更近了|地球的轨道变了
  - en: the teacher always feels cold|the new teacher likes it cosy
    de: Die Lehrerin friert immer|der neue Lehrer mag es gemütlich
    zh: 老师很怕冷|新老师喜欢暖和
  - en: harder maths makes our brains hot|everybody thinks harder
    de: Die Köpfe rauchen von schwerer Mathe|alle denken mehr nach
    zh: 题目太难大脑发热|大家动脑筋更多了
  - en: the roof is made of metal now|a tin roof
    de: Das Dach ist jetzt aus Blech|neues Metalldach
    zh: 屋顶换成了铁皮|金属屋顶传热快
  - en: the river by the school dried up|The pond outside was filled in
    de: Der Bach neben der Schule ist ausgetrocknet|der Teich wurde zugeschüttet
    zh: 学校旁边的河干了|池塘被填平了
  - en: a glass tower reflects light into the room|the house opposite works like a mirror
    de: Ein Glasturm spiegelt Licht herein|das Haus gegenüber wirkt wie ein Spiegel
    zh: 对面的玻璃大楼反光|对面的楼像镜子一样
  - en: forgotten sandwiches are rotting and making heat|compost in the bin gets warm
    de: Vergessene Pausenbrote gären|der Biomüll erzeugt Wärme
    zh: 垃圾桶里的剩饭发酵|烂水果发酵放热
  - en: birds built a nest in the air vent|the vent is blocked by a nest
    de: Vögel nisten im Lüftungsschacht|ein Nest verstopft die Lüftung
    zh: 小鸟在通风口筑巢|通风口被鸟窝堵住了
  - en: somebody added up the numbers wrong|a mistake in the average
    de: Jemand hat sich verrechnet|Fehler beim Durchschnitt
    zh: 平均数算错了|记录的人算错了
  - en: a dragon sleeps in the cellar|there is a baby dragon in the cupboard
    de: Im Keller schläft ein Drache|ein Drache wohnt im Schrank
    zh: 地下室住着一条喷火龙|柜子里藏着小火龙
bicycle:
  - en: add lights|put a bright light on the front|A headlight for the night|lights so you can see in the dark|LED lights
    de: Licht anbauen|ein helles Vorderlicht|Eine Lampe für die Nacht|bessere Beleuchtung|LED-Licht
    zh: 装车灯|前面加一个灯|装上照明灯晚上用|加一个很亮的车灯|装LED灯
  - en: a basket|add a basket for your bag|Put a big basket on the front|a basket for shopping
    de: ein Korb|Korb für die Schultasche|Vorne einen großen Korb|ein Einkaufskorb
    zh: 加一个车筐|装个篮子放书包|前面装大车筐|加篮子放东西
  - en: an electric motor|add a motor|A motor for going up hills|make it electric
    de: ein Elektromotor|Motor einbauen|Ein Motor für Berge|mit elektrischem Antrieb
    zh: 装电动机|加一个马达|改成电动的|上坡时用电机助力
  - en: a roof for the rain|put an umbrella on it|A cover so you stay dry in the rain|add a rain roof
    de: ein Regendach|Regenschirm dranbauen|Ein Dach gegen Regen|ein Dach damit man nicht nass wird
    zh: 装一个雨棚|加一把雨伞|装遮雨的顶棚|加个棚子下雨不会淋湿
  - en: a softer seat|make the seat comfy|A cushion on the saddle|padded seat
    de: weicherer Sattel|ein bequemer Sattel|Kissen auf dem Sattel|gepolsterter Sitz
    zh: 座位更软一点|换舒服的坐垫|车座加海绵垫|柔软的座椅
  - en: paint it nice colours|rainbow colours|Make it colourful|paint it blue and gold
    de: bunt anmalen|Regenbogenfarben|schönere Farben|blau und gold lackieren
    zh: 涂上漂亮的颜色|涂成彩虹色|颜色更鲜艳|把车身涂成彩色
  - en: a louder bell|add a bell|A horn
    de: lautere Klingel|eine Klingel|Eine Hupe
    zh: 装个车铃|铃声更响|加一个喇叭
  - en: GPS|a screen with a map|Sat nav so you don't get lost
    de: ein Navi|Bildschirm mit Landkarte|Navigation am Lenker
    zh: 装导航|加GPS导航|有显示地图的屏幕
  - en: a drink holder|somewhere to put a water bottle|Cup holder
    de: Getränkehalter|Halter für die Trinkflasche|ein Flaschenhalter
    zh: 加水杯架|有放水壶的地方|装一个杯架
  - en: make it fold up|A folding frame|it folds to fit in a bag
    de: zusammenklappbar|Man kann es falten|als Klapprad bauen
    zh: 可以折叠|做成折叠的|能折起来放进包里
  - en: speakers for music|It plays music|add a radio
    de: Lautsprecher für Musik|ein Radio|Es spielt Musik
    zh: 装音响听音乐|可以放音乐|加一个小音箱
  - en: mirrors|a mirror to see behind you|Rear view mirrors
    de: Rückspiegel|Spiegel am Lenker|ein Spiegel um nach hinten zu sehen
    zh: 装后视镜|加两个镜子看后面|车把上装反光镜
  - en: wings so it can fly|make it fly|A flying bike
    de: Flügel zum Fliegen|Es kann fliegen|ein fliegendes Fahrrad
    zh: 装上翅膀可以飞|能飞起来|会飞的自行车
  - en: a second seat for a friend|An extra seat at the back|two seats
    de: zweiter Sitz für Freunde|Hinten noch ein Sitz|zwei Sitze
    zh: 加一个后座|可以坐两个人|多一个座位带朋友
  - en: a fingerprint lock|a lock that only I can open
    de: Schloss mit Fingerabdruck|ein Schloss gegen Diebe
    zh: 装指纹锁|加防盗锁
  - en: solar panels|power from the sun
    de: Solarzellen|Strom von der Sonne
    zh: 装太阳能板|用太阳能充电
  - en: tyres that never go flat|puncture proof tyres
    de: Reifen die nie platt werden|unplattbare Reifen
    zh: 不会爆胎的轮胎|轮胎永远不漏气
  - en: better brakes|It brakes by itself
    de: bessere Bremsen|Es bremst von allein
    zh: 刹车更灵|可以自动刹车
  - en: stickers|put cartoon stickers on it
    de: Aufkleber|mit Stickern bekleben
    zh: 贴上贴纸|贴卡通图案
  - en: training wheels|extra wheels so it can't fall over
    de: Stützräder|mehr Räder damit es nicht umfällt
    zh: 装辅助轮|多加两个轮子不会倒
  - en: a phone holder|somewhere to clip your phone
    de: Handyhalterung|Halter fürs Handy
    zh: 装手机支架|有放手机的架子
  - en: heated handlebars|grips that warm your hands
    de: beheizte Griffe|Lenkerheizung für den Winter
    zh: 车把可以加热|冬天能暖手的把手
  - en: a fan for summer|a little fan to cool you
    de: ein Ventilator für den Sommer|kleiner Ventilator
    zh: 装小风扇|夏天有风扇吹风
  - en: floats so it goes on water|you can ride it on a lake
    de: Schwimmkörper fürs Wasser|man kann damit über den See fahren
    zh: 可以在水上骑|装浮筒过河
  - en: airbags|an airbag for when you crash
    de: Airbag|ein Airbag bei Stürzen
    zh: 装安全气囊|摔倒时弹出气囊
  - en: indicators for turning|blinking arrows show where you turn
    de: Blinker|Pfeile zeigen das Abbiegen an
    zh: 装转向灯|转弯时有箭头提示
  - en: a frame made of bamboo|build it from wood
    de: Rahmen aus Bambus|aus Holz bauen
    zh: 用竹子做车架|用木头做车身
  - en: a trailer for my dog|a sidecar for pets
    de: Anhänger für den Hund|Beiwagen für Haustiere
    zh: 加一个宠物拖车|有给小狗坐的车斗
  - en: rocket boosters|a rocket on the back
    de: Raketenantrieb|hinten eine Rakete
    zh: 装火箭推进器|后面加火箭
  - en: skis for the snow|swap the wheels for skis in winter
    de: Kufen für Schnee|im Winter Skier statt Räder
    zh: 下雪时换成雪橇|装滑雪板
  - en: a frame that grows with you|it gets bigger when you grow
    de: Der Rahmen wächst mit|es wird größer wenn man wächst
    zh: 车架能跟着我长大|长高了车也会变大
  - en: it cleans the air as you ride|a filter that sucks up smog
    de: Es reinigt beim Fahren die Luft|ein Filter gegen Feinstaub
    zh: 边骑边净化空气|装过滤器吸雾霾
  - en: it picks up litter|a brush that sweeps the street
    de: Es sammelt Müll auf|eine Bürste kehrt die Straße
    zh: 能自动捡垃圾|边骑边扫地
  - en: it turns into a tent|a pop-up tent for camping
    de: Es wird zum Zelt|ausklappbares Zelt
    zh: 可以变成帐篷|能打开成帐篷露营
  - en: wheels that climb stairs|it can go up steps
    de: Räder die Treppen steigen|es kommt Stufen hoch
    zh: 轮子能爬楼梯|可以上台阶
  - en: pedalling makes ice cream|the pedals turn a smoothie mixer
    de: Treten macht Eiscreme|die Pedale treiben einen Mixer an
    zh: 踩踏板可以做冰淇淋|骑车带动榨汁机
  - en: it drops flower seeds behind you|it plants seeds as you go
    de: Es streut Blumensamen|beim Fahren werden Samen gesät
    zh: 一边骑一边撒花种|骑过的地方会播种
  - en: it rides home when you whistle|it comes when you call it
    de: Es kommt wenn man pfeift|es fährt allein nach Hause
    zh: 吹口哨它就自己过来|能自己开回家
planet:
  - en: Is there life?|is there any life on the planet|Does anything live there?|are there living things|Is there life on it
    de: Gibt es dort Leben?|gibt es Leben auf dem Planeten|Lebt dort etwas?|gibt es Lebewesen|ob es da Leben gibt
    zh: 那里有生命吗？|星球上有没有生命|有没有生物|是否存在生命|上面有生物吗
  - en: Is there water?|does the planet have water|Is there water to drink?|can you find water there
    de: Gibt es Wasser?|hat der Planet Wasser|Gibt es Trinkwasser?|ob es dort Wasser gibt
    zh: 有水吗？|星球上有没有水|有没有可以喝的水|那里有水源吗
  - en: Can you breathe the air?|is there oxygen|Does it have air to breathe?|is there oxygen in the air
    de: Kann man dort atmen?|gibt es Sauerstoff|Gibt es Luft zum Atmen?|ist Sauerstoff in der Luft
    zh: 有氧气吗？|那里能呼吸吗|有没有空气|空气里有没有氧气
  - en: How hot is it?|what is the temperature|Is it hot or cold there?|how cold does it get
    de: Wie warm ist es dort?|welche Temperatur hat er|Ist es heiß oder kalt?|wie kalt wird es
    zh: 温度是多少？|那里冷还是热|星球的温度有多高|气温怎么样
  - en: Could people live there?|can humans move there|Could we live on it one day?|is it good for humans to live on
    de: Können Menschen dort leben?|kann man dort wohnen|Könnten wir dorthin umziehen?|ist er für Menschen bewohnbar
    zh: 人类能在那里居住吗？|适合人类生存吗|我们能搬过去住吗|人可以住在上面吗
  - en: How big is it?|is it bigger than Earth|What size is the planet?
    de: Wie groß ist er?|ist er größer als die Erde|Welche Größe hat der Planet?
    zh: 它有多大？|比地球大吗|星球的体积是多少
  - en: Are there aliens?|what do the aliens look like|Do aliens live there?
    de: Gibt es Außerirdische?|wie sehen die Aliens aus|Wohnen dort Aliens?
    zh: 有外星人吗？|外星人长什么样|上面住着外星人吗
  - en: How strong is gravity?|would I float there|Does it have gravity?
    de: Wie stark ist die Schwerkraft?|schwebt man dort|Gibt es Schwerkraft?
    zh: 引力有多大？|有没有重力|人在上面会飘起来吗
  - en: Do plants grow there?|are there trees|What plants does it have?
    de: Wachsen dort Pflanzen?|gibt es Bäume|Welche Pflanzen gibt es?
    zh: 有植物吗？|能不能长树|那里有什么植物
  - en: What is it made of?|what kind of rock is it|What is the ground made of?
    de: Woraus besteht er?|welches Gestein gibt es|Woraus ist der Boden?
    zh: 它是由什么组成的？|有什么样的岩石|地面是什么做的
  - en: How far is it from Earth?|how far away is it|How long does it take to get there?
    de: Wie weit ist er von der Erde weg?|wie weit ist er entfernt|Wie lange fliegt man hin?
    zh: 离地球有多远？|距离我们多远|飞过去要多久
  - en: How long is a day?|is there day and night|How fast does it spin?
    de: Wie lang ist ein Tag?|gibt es Tag und Nacht|Wie schnell dreht er sich?
    zh: 一天有多长？|有白天和黑夜吗|自转一圈要多久
  - en: What is the weather like?|does it rain there|Are there storms?
    de: Wie ist das Wetter?|regnet es dort|Gibt es Stürme?
    zh: 天气怎么样？|那里会下雨吗|有没有风暴
  - en: How old is it?|how many years has it existed|What age is the planet?
    de: Wie alt ist er?|seit wann gibt es ihn|Wie alt ist der Planet?
    zh: 它多少岁了？|存在了多少年|星球的年龄是多少
  - en: Does it have moons?|how many moons are there
    de: Hat er Monde?|wie viele Monde gibt es
    zh: 它有卫星吗？|有几个月亮
  - en: Is there gold or diamonds?|are there metals we can mine
    de: Gibt es Gold oder Diamanten?|welche Bodenschätze hat er
    zh: 有黄金和钻石吗？|有什么矿产
  - en: How was it formed?|where did the planet come from
    de: Wie ist er entstanden?|woher kommt der Planet
    zh: 它是怎么形成的？|星球是怎么来的
  - en: Are there volcanoes?|do volcanoes erupt there
    de: Gibt es Vulkane?|brechen dort Vulkane aus
    zh: 有火山吗？|火山会喷发吗
  - en: Is there anything to eat?|what food is there
    de: Gibt es etwas zu essen?|welche Nahrung gibt es
    zh: 有可以吃的东西吗？|那里有什么食物
  - en: What colour is the sky?|is the sky blue there
    de: Welche Farbe hat der Himmel?|ist der Himmel dort blau
    zh: 天空是什么颜色？|那里的天是蓝的吗
  - en: Does it have seasons?|is there winter and summer
    de: Gibt es Jahreszeiten?|gibt es Sommer und Winter
    zh: 有四季吗？|有没有冬天和夏天
  - en: Does it have rings?|why has it got a ring
    de: Hat er Ringe?|warum hat er einen Ring
    zh: 它有光环吗？|为什么有行星环
  - en: What is in its core?|is it hollow inside
    de: Was ist in seinem Kern?|ist er innen hohl
    zh: 它的内核是什么？|里面是空心的吗
  - en: Is the radiation dangerous?|are there harmful rays
    de: Ist die Strahlung gefährlich?|gibt es schädliche Strahlen
    zh: 辐射强不强？|有没有有害的射线
  - en: How high are the mountains?|does it have mountains and valleys
    de: Wie hoch sind die Berge?|gibt es Berge und Täler
    zh: 最高的山有多高？|有没有高山和峡谷
  - en: Do meteors hit it?|where do the craters come from
    de: Schlagen Meteoriten ein?|woher kommen die Krater
    zh: 会被陨石撞到吗？|陨石坑是怎么来的
  - en: Would a compass work?|does it have a magnetic field
    de: Funktioniert ein Kompass?|hat er ein Magnetfeld
    zh: 指南针还能用吗？|有没有磁场
  - en: When will it explode?|will the planet die one day
    de: Wann explodiert er?|geht der Planet irgendwann unter
    zh: 它会爆炸吗？|星球什么时候会毁灭
  - en: Would our germs harm it?|are there new diseases
    de: Schaden ihm unsere Keime?|gibt es neue Krankheiten
    zh: 我们的细菌会伤害它吗？|有没有新的病毒
  - en: Do you age slower there?|does time pass differently
    de: Altert man dort langsamer?|vergeht die Zeit anders
    zh: 在那里会老得慢吗？|时间过得一样快吗
  - en: What does it smell like?|does the planet stink
    de: Wie riecht es dort?|stinkt der Planet
    zh: 它闻起来是什么味道？|星球有气味吗
  - en: Can you hear sounds there?|would my voice sound different
    de: Kann man dort Geräusche hören?|klingt meine Stimme anders
    zh: 那里能听到声音吗？|我的声音会变吗
  - en: Are there fossils?|did dinosaurs ever live there
    de: Gibt es Fossilien?|lebten dort mal Dinosaurier
    zh: 有化石吗？|以前有过恐龙吗
  - en: Can you light a fire?|what colour would a flame be
    de: Kann man Feuer machen?|welche Farbe hätte eine Flamme
    zh: 能点着火吗？|火焰会是什么颜色
  - en: Do you get two shadows?|does it go round two suns
    de: Hat man dort zwei Schatten?|kreist er um zwei Sonnen
    zh: 会有两个影子吗？|它有两个太阳吗
  - en: Would we dream differently?|how would you sleep there
    de: Träumt man dort anders?|wie schläft man dort
    zh: 在那里做的梦一样吗？|在上面怎么睡觉
  - en: What shape are the snowflakes?|are snowflakes square there
    de: Welche Form haben Schneeflocken?|sind Schneeflocken dort eckig
    zh: 雪花是什么形状的？|雪花还是六角形吗
  - en: Could bees find their way there?|would a spider still spin a web
    de: Finden Bienen dort ihren Weg?|baut eine Spinne dort ein Netz
    zh: 蜜蜂在那里会迷路吗？|蜘蛛还会结网吗
