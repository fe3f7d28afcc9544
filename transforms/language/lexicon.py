"""The general English and Chinese words that a comparison of two answers must know."""

from failtrail.transforms.language.stopwords import word_set


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(",")]


def _first_of_each(text: str) -> dict[str, str]:
    return {word: group[0] for group in _groups(text) for word in group}


def _numbered(text: str) -> dict[str, int]:
    return {word: number for number, group in enumerate(_groups(text), start=1) for word in group}


# Words that can be changed or left out without changing what is stated.
FILLER = word_set("""
    a an the of in on at to from for by with as into onto through via per about around approximately roughly
    is are was were be been being am do does did done have has had having will would shall should can could
    may might must i me my we us our you your yours he him his she her it its they them their this that these
    those there here which who whom whose what when where how why so then than also just please simply still
    very really currently typically usually generally normally each every any some such own up out if once
    get gets got take takes took taken make makes made give gives given go goes come comes need needs needed
    require requires required use uses using used able allow allows allowed entitled receive receives received
    offer offers offered provide provides provided issue issued cost costs located called known named
    sure hello hi thanks thank course certainly sorry unfortunately sir mr mrs ms dr jr inc ltd between
    的 了 是 在 有 为 我 你 您 们 他 她 它 这 那 该 其 个 请 吗 呢 吧 啊 哦 呀 就 都 也 还 又 再 将 会 要
    能 可 把 被 给 对 向 于 从 到 至 自 由 按 以 之 着 过 地 得 即 均 需 须 应 约 起 并 且 等 所 每 来
    可以 需要 必须 应该 能够 进行 通过 根据 按照 目前 现在 一般 通常 大约 左右 如果 我们 您好 你好 好的 谢谢
    支持 提供 享有 享受 申请 办理 一下 一定 一起 一直 一些 非常 特别 分别 抱歉 不好意思 不客气 不仅 是否 无论
    第 尚 十分 万一 的话 当然
""")
# Filler that does not even say how two words relate.
WEIGHTLESS = word_set("""
    a an the my our your his her its their this that these those will would shall should can could may must
    also just please then 了 该 其 会 将 要 需 须 应 需要 必须 应该 可以
""")
NEGATORS = word_set("""
    not no never none nor neither cannot without nothing nobody non unable untrue
    impossible optional prohibited forbidden disallowed banned unnecessary 免 拒绝 不许
    不 没 没有 无 未 非 勿 禁止 严禁 无法 不得
""")
# These end a clause.
JOINERS = word_set(
    "and or but however while whereas although though because 和 与 及 或 以及 或者 但 但是 不过 而"
)
# Chinese words that hold a negator or a numeral without being one.
WHOLE_WORDS = word_set("不同 未来 无线 非洲 统一 唯一 同一 一致 一样 零件 零售 百货 千克 免赔 避免 免责")

SYNONYMS = _first_of_each("""
    buy purchase bought purchased purchases, begin start starts started begins began commence,
    end finish finished complete completed ends ended, refund reimburse reimbursed reimbursement,
    delivery deliver delivered arrive arrives arrival, item product products goods, free complimentary,
    call phone telephone ring dial, contact reach, email mail, choose select click tap press pick,
    employee staff, try tried, approve approval, cancel cancellation, pay paid payment, send sent, fee charge,
    year annual annually yearly yr yrs, month monthly, week weekly, day daily, hour hourly hr hrs,
    minute mins, business working, percent % pct, dollar $ usd, euro € eur, pound £ gbp lb lbs,
    yuan ¥ rmb cny 元 块 人民币, kilometer kilometre kilometres km 公里, meter metre metres,
    kilogram kg 公斤 千克, color colour, center centre, saint st, mount mt, usa america, uk britain,
    maximum max, minimum min, above over exceeding, below under, before prior, after following,
    monday mon 周一 星期一, tuesday tue 周二 星期二, wednesday wed 周三 星期三, thursday thu 周四 星期四,
    friday fri 周五 星期五, saturday 周六 星期六, sunday 周日 周天 星期日 星期天, am 上午 早上, pm 下午 晚上,
    day 天 日, businessday 工作日, month 个月, week 周 星期, year 年, hour 小时 钟头, minute 分钟,
    within 内 之内 以内, before 前 之前 以前, after 后 之后 以后, above 以上 超过, below 以下,
    minimum 至少 最少 最低, maximum 最多 最高 至多, only 仅 只 仅限 只有 solely exclusively,
    call 拨打 致电 电话, buy 购买 买,
    delivery 送达 送到, item 商品 货物 产品, receipt 签收 收货 收到货, yes 是的,
    已 已经, last 最后
""")
# A number means something else beside another of these.
UNITS = word_set("""
    second minute hour day businessday week month quarter year percent dollar euro pound yuan cent am pm
    kilometer meter mile foot inch kilogram gram kb mb gb tb celsius fahrenheit
""")
DURATIONS = word_set("minute hour day businessday week month year")
# Each of these is needed wherever the expected answer has it, and contradicts the others of its group.
OPPOSITES = _groups("""
    yes no, true false, before after, above below, minimum maximum, more less fewer, am pm, within beyond after,
    approve reject deny decline, include exclude, enable disable, increase decrease reduce, open close,
    accept reject decline, succeed fail, early late, correct incorrect wrong, active suspend expire,
    monday tuesday wednesday thursday friday saturday sunday, north south east west, last 1
""")
LIMITS = word_set("free only except unless all")
# Beside a name or a role, these make it another one.
MODIFIERS = word_set("""
    plus pro max premium lite mini ultra basic advanced deputy vice assistant acting senior junior former
    副 代理 助理 高级 增强 专业 旗舰 基础 精简
""")
# These put an answer in the past, or in doubt.
RETRACTIONS = word_set("""
    formerly previously discontinued withdrawn superseded obsolete outdated closed retired
    作废 废止 停用 下线 停止
""")
HEDGES = word_set(
    "maybe perhaps possibly probably guess unsure either sometimes seldom 可能 也许 或许 大概 部分 有时"
)
# Words that put an answer into a sentence, and leave it as it is.
FRAMING = word_set("""
    yes ok okay indeed absolutely correct answer question current total exactly official
    last run find found see look set stand fall apply cover include contain hold held keep kept retain store
    reach bring put say state list show happen occur belong handle responsible claim fill submit send tell
    open navigate head visit choose follow step way help available accept support welcome eligible
    time period window limit deadline length duration date hours item amount number name place
    plan policy rule form page menu section tab option button team department order account under off
    是的 即可 就行 就可以 然后 接着 首先 打开 进入 前往 找到 页面 选择 点击 填写
    使用 负责 收取 发放 位于 时间 期限
    有效期 标准 规定 答案 金额 费用 一共 总共 共计 每位 步骤 如下 方法 操作 即为 期 经 中 里 上 时 位 找
""")
# These do so only where the answer is a sum of money: elsewhere they add a cost.
PRICING = word_set("price fee rate pay")
MONEY = word_set("dollar euro pound yuan cent percent p")
COURTESY = word_set("""
    good great happy glad news hope let know feel free ask anything else more further other assist assistance
    contact day nice enjoy today check moment understand source
""")
# Verbs with which a reply goes on to what the user can do next.
NEXT_STEPS = word_set("""
    attach upload submit keep quote add order log sign restart update forward bring include check see visit
    open select click enter save download track remember print export book find reach view
    查看 下载 上传 保留 注明 提交 打印 导出
""")
COSTS = PRICING | MONEY | word_set("buy extra 费 付 另 改")
# Words for a quantity that do not say what it is a quantity of.
MEASURES = word_set("""
    limit window period deadline time amount total price fee rate figure number case now actually instead
    期限 上限 时间 金额 价格 费用 实际 情况
""")
LINKS = _first_of_each("""
    and 和 与 及 以及, but however though although now actually instead 但 但是 不过 现在,
    must need needs needed require requires required mandatory 必须 需要 需 须,
    can may able allow allows allowed permitted entitled 可以 可 能 支持
""")
MOODS = {
    word: mood
    for mood, *words in _groups("""
        past was were been 已 已经, future will shall 将 会, must must required mandatory 必须 须,
        can can may might 可以 可, some some 一些, then then 再
    """)
    for word in words
}
NEGATING_PREFIXES = ("un", "in", "im", "ir", "il", "non", "dis", "de")
# Words with which a denial has no subject of its own: "that is not true".
VERDICTS = word_set("true correct right case possible valid apply longer")
# Words of a correction that are not what it corrects.
CORRECTING = word_set(
    "meant mean said want wanted asked actual actually wrong wait oops nope 说 错 问 指 意 思"
)

MONTHS = _numbered("""
    january jan, february feb, march mar, april apr, may, june jun, july jul, august aug,
    september sep sept, october oct, november nov, december dec
""")
_UP_TO_TWENTY = _numbered("""
    one first single, two second twice, three third, four fourth, five fifth, six sixth, seven seventh,
    eight eighth, nine ninth, ten tenth, eleven eleventh, twelve twelfth, thirteen thirteenth,
    fourteen fourteenth, fifteen fifteenth, sixteen sixteenth, seventeen seventeenth,
    eighteen eighteenth, nineteen nineteenth, twenty twentieth
""")
_TENS = _numbered("ten, twenty, thirty, forty, fifty, sixty, seventy, eighty, ninety")
NUMBER_WORDS = {"zero": 0, **_UP_TO_TWENTY, **{word: 10 * tens for word, tens in _TENS.items()}}
ROMAN = _numbered("I, II, III, IV, V, VI, VII, VIII, IX, X, XI, XII")
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
HAN_DIGITS = {**{digit: value for value, digit in enumerate("零一二三四五六七八九")}, "两": 2, "〇": 0}
HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
