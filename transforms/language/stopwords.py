"""Words that never make a subject."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = word_set(
    "not no never can't cant cannot won't wont don't dont doesn't doesnt didn't didnt isn't isnt wasn't "
    "hasn't haven't aren't couldn't unable"
)
# These end a phrase ("top up") and never start one.
PARTICLES = word_set("up out off")
# These may stand inside a phrase.
LINKING = word_set(
    "a an the my our your of for to in on at by with from and or into about is was are been be"
)
ENGLISH = LINKING | word_set(
    "i i'm i've i'd i'll im me mine myself we us you you're yours he she him her his it it's its they them "
    "their this that that's these those there there's here what what's whats which who whom whose when where "
    "where's why how how's am were being do does did doing done have has had having can could shall should "
    "will would may might must but if so than then as because while until since also too very just only "
    "really still yet already again ever even any some all each every other another such more most much many "
    "one someone somebody something anything anyone thing things way ways kind sort please pls thanks thank "
    "hi hello hey ok okay yes tell know let let's need needs needed want wants wanted like get gets getting "
    "got give go going make help try trying tried able possible see seems seem think wondering wonder "
    "explain ask asking say now today currently right sure regarding during after before through over "
    "between within upon whether either both own same best good use using used take takes look looking "
    "find show near actually definitely"
)
# Of other languages in Latin script. Those that are also English words, such as "van", are left out.
FOREIGN = word_set(
    "el la los las un una del de que en es mi mis por para como cómo donde dónde cuando cuándo qué está "
    "quiero puedo tengo necesito der das dem ein eine einen ich ist und mein meine meinen wie wo wann kann "
    "mit zu von für le les une des du je ne est et mes sur avec vous il di che mio mia sono della gli "
    "uma meu minha em da quero posso het een ik mijn voor naar och og jeg jak moje ja bir ve bu egy "
    "ha su sus auf noch habe haben sie mir wird "
    "saya yang bisa untuk"
)
FOREIGN_NEGATIONS = word_set("nicht kein keine pas non nao não niet geen inte ikke nie nem ei tidak nahi nhi")
CHINESE = word_set(
    "的 了 吗 呢 吧 啊 呀 哦 嘛 我们 我想 我要 我 你们 你 您 请问 请 帮我 给我 帮忙 一下 一个 这个 那个 "
    "什么时候 为什么 什么 怎么样 怎么办 怎么 怎样 如何 哪里 哪儿 "
    "哪些 哪个 多少 是不是 有没有 可不可以 能不能 可以 是 告诉 知道 麻烦 还 一直 在 一首"
)
