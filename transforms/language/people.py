"""Words that announce a person's name, and names that are no one's secret."""

from failtrail.transforms.language.stopwords import word_set

# After these comes a name, whatever it looks like.
NAMING = (
    r"(?:my|his|her|their|full|first|last|given|family|middle|maiden|legal|customer|holder|patient|passenger"
    r"|guest|recipient|(?:wife|husband|son|daughter|mother|father|partner)'s) (?:sur)?name(?:'s| is| was|:)"
    r"|surname(?: is|:)|my names|name's|mrs?\.?|ms\.|mx\.?|dr\.|prof\."
    r"|me llamo|mi nombre es|je m'appelle|mon nom est|ich hei(?:ß|ss)e|mein name ist|mi chiamo|il mio nome è"
    r"|meu nome [ée]|me chamo|mijn naam is|ik heet|jag heter|jeg hedder|nazywam się|mam na imię|benim adım"
    r"|nama saya|mera naa?m|tên tôi là|меня зовут"
)
_RELATIONS = (
    "wife|husband|partner|son|daughter|mother|father|mum|mom|dad|brother|sister|friend|colleague|coworker"
    "|boss|manager|neighbour|neighbor|landlord|tenant|fiancee?|girlfriend|boyfriend|aunt|uncle|cousin|child"
    "|grand(?:son|daughter|mother|father|ma|pa)|nephew|niece|roommate|flatmate"
    "|hij[oa]|espos[oa]|herman[oa]|filh[oa]|marido|irmão?|ma fille|mon fils|mon mari|ma femme"
    "|sohn|tochter|bruder|schwester|kollegin|kollege|(?:anak|suami|istri) saya"
)
SIGN_OFF = (
    "regards|sincerely|faithfully|thanks|thank you|thx|cheers|best|wishes|yours|cordialement|saludos?"
    "|atentamente|atenciosamente|grü(?:ß|ss)en?|gruß|groeten?|saluti|gracias|obrigad[oa]|abraços?|merci|danke"
    "|bien à vous|mfg|terima kasih|salam"
)
# These stand before a surname, so any unknown word after one is taken for a name.
SURNAME_TITLES = (
    r"herrn?|frau|madame|mademoiselle|monsieur|mme\.?|mlle\.?|se[ñn]h?or(?:a|ita)?|doña|signor(?:a|ina)?"
    r"|sig\.(?:ra)?|meneer|mevrouw|mevr\.|dhr\.?|(?:de|beste|geachte) heer"
)
# Outside English, a word with a capital after one of these is a name.
TITLES = rf"{SURNAME_TITLES}|sr(?:a|ta)?\.?|bapak|pak|ibu|mbak|kak"
SPEAKER = "soy|je suis|ich bin|hier ist|sono|sou(?: [oa])?|aqui é(?: [oa])?|ik ben"
# These are said of people and hardly of anything else, so a given name after one needs no model.
ADDRESSING = (
    rf"i am|i'm|im|this is|call me|(?:{_RELATIONS})(?: is|,)?|ms|miss|dr|doctor|{TITLES}"
    r"|(?:spoke|speak|spoken|speaking|talk|talked|talking|chatted|chatting) (?:to|with)"
    r"|(?:agent|rep|driver|advisor),?"
    r"|(?:hi|hello|hey|dear|good (?:morning|afternoon|evening)|hola|hallo|bonjour|bonsoir|salut|olá|oi|halo"
    rf"|namaste|estimad[oa]|prezad[oa]|lieber?|{SIGN_OFF}),?"
    rf"|{SPEAKER}|a nombre de|titular es|au nom de|(?:no|em) nome de|atas nama|penerima"
)
# After these a name is likely, and the model decides.
INTRODUCING = (
    rf"{ADDRESSING}|it'?s|holder is|named?(?: is|:)?|called|ask for|asked for|attn:?"
    r"|under|name of|behalf of|belongs to|addressed to|signed(?: by)?|(?:from|to|cc|nom|nombre|naam):"
)
# Too common to announce a name, but a given name after the first kind, or before the second, is a person.
BEFORE_A_PERSON = (
    "tell|told|ask|asked|emailed|phoned|sorry,?|con|com(?: [oa])?|avec|c'est|mit|dengan|oleh|saya|main|bhai"
)
AFTER_A_PERSON = "said|says|told|promised|(?:me )?dijo|disse|m'a|bilang|ji|ko|ne|se|ka|ki"
PARTICLES = word_set("van von der den de del della di da dos du la le bin binti bint al el ter ten")
# Ordinary words that are often names too.
ALSO_NAMES = word_set(
    "amber april art august autumn baker bell ben bill billy bishop black bob brook brooks brown bush carol "
    "carter chase cliff cook cooper crystal daisy dale dawn dean don drew duke earl eve faith fisher ford "
    "fox frank gene ginger glen grace graham grant gray green guy hall harry hazel heath heather hill holly "
    "hope hunter iris ivy jack jade jay jean jimmy joy june ken king knight lance lane lee lily long mark "
    "marsh martin mason matt max may miles miller morgan nick norm olive page park parker pat patty pearl "
    "penny peter porter price ray reed rich rob robin rose ruby sally sandy shaw sky smith stone sue summer "
    "terry tom tony turner victor violet wade walker ward white will wolf wood young"
)
# Short forms and common given names that Faker's lists lack.
MORE_GIVEN_NAMES = word_set(
    """
    abby alex andy becky ben beth bill bob cathy chris dan dave deb don greg jake jay jeff jen jenny jess jim
    joe josh kate katie ken kim liz matt max meg mike nick pam pat pete phil ray rob ron sam steve sue ted tim
    tom tony vicky will zach chema chuy lupe nacho paco pepe
    abhishek ajay akash amit anil anjali ankit arun ashok deepak dinesh divya ganesh karthik kavita kiran
    krishna lakshmi mahesh manish manoj mukesh naveen neha nikhil nisha pooja pradeep prakash rahul raj rajesh
    rakesh ramesh ravi rohit sachin sandeep sanjay shreya sneha sumit sunil sunita suresh swati vijay vikas
    vikram vinod vishal ahmad ahmed aisha ali fatima hassan ibrahim karim khalid mehmet mohamed mohammed
    mustafa omar yusuf agus andi budi dewi eko putri rizky siti sri wahyu wayan
    """
)
# Never a name here, although the tagger's vocabulary has them only with a capital, or not at all.
NO_NAMES = word_set(
    "january february march july september october november december jan feb mar apr jun jul aug sep sept "
    "oct "
    "nov dec monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun christmas "
    "easter english dear regards sincerely cheers kindly hey thx pls plz ok okay mr mrs ms mx dr prof sir "
    "madam miss im ive id dont cant wont didnt doesnt isnt refund login logout signup invoice checkout admin "
    "user bot chatbot assistant guest helpdesk wifi username voucher coupon reset unsubscribe null none "
    "je ich meine bonjour hola hallo guten haha wow lol st atm legit unknown anonymous undefined redacted "
    "misspelled misspelt spelt incorrect invalid frustrated unhappy asap tbh btw "
)
# Assistants, products and firms that bear a person's name.
PRODUCTS = word_set(
    "alexa siri cortana claude gemini copilot watson einstein bard bixby jira jenkins kafka cassandra django "
    "tesla mercedes dyson bosch siemens dell disney marriott hilton nike adidas chanel gucci prada mcdonald "
    "mcdonalds wendy's macy's klarna monzo revolut venmo zelle paypal mastercard amex kindle roku sonos oculus"
)
WELL_KNOWN = frozenset(
    name.strip()
    for name in """
    abraham lincoln, adele, albert einstein, angela merkel, ariana grande, aristotle, barack obama, beethoven,
    beyonce, beyoncé, biden, bill clinton, bill gates, billie eilish, bob dylan, brad pitt, bruce springsteen,
    bruno mars, charles darwin, charles dickens, cristiano ronaldo, david beckham, david bowie, donald trump,
    drake, dua lipa, ed sheeran, elon musk, elton john, elvis, elvis presley, eminem, emmanuel macron, gandhi,
    george washington, harry potter, harry styles, hillary clinton, isaac newton, james bond, jane austen,
    jeff bezos, jesus, joe biden, john lennon, justin bieber, kamala harris, kanye west, keir starmer,
    kim kardashian, king charles, lady gaga, lebron james, leonardo da vinci, leonardo dicaprio, lionel messi,
    madonna, marie curie, mark zuckerberg, martin luther king, messi, michael jackson, michael jordan,
    mickey mouse, mozart, napoleon, narendra modi, nelson mandela, obama, oprah, oprah winfrey,
    paul mccartney, picasso, plato, putin, queen elizabeth, rihanna, roger federer, ronaldo, sam altman,
    santa, santa claus, satya nadella, serena williams, shakespeare, sherlock holmes, stephen king,
    steve jobs, taylor swift, tiger woods, tim cook, tom brady, tom cruise, tom hanks, trump, van gogh,
    vladimir putin, walt disney, warren buffett, william shakespeare, winston churchill, xi jinping,
    calvin klein, ralph lauren, tommy hilfiger, louis vuitton, hugo boss, michael kors, john lewis,
    morgan stanley, charles schwab, wells fargo, peter pan,
    王老吉, 马云, 马化腾, 雷军, 林俊杰, 陈奕迅, 邓紫棋, 薛之谦, 王菲, 张学友
    """.split(",")
)

# The commonest Chinese surnames that seldom begin an ordinary word, and those that often do.
PLAIN_SURNAMES = (
    "王李张張刘劉陈陳杨楊赵趙吴吳徐孙孫朱胡郭何林罗羅郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭曾肖萧蕭田董袁潘蒋蔣蔡杜"
    "叶葉程苏蘇魏吕呂丁沈姚卢盧姜崔钟鍾谭譚陆陸汪范廖贾賈夏韦邹鄒孟熊秦邱尹薛闫阎段雷侯陶黎贺顾郝龚邵覃戴莫孔汤"
    "黄黃周马馬赖賴洪庄莊俞傅聂倪詹邢岳"
)
WORDLIKE_SURNAMES = (
    "高于余任石金付方白江龙史毛万钱严武向常温康施文牛樊葛安齐易乔伍庞颜章鲁翟殷申耿关兰焦左柳甘祝包宁尚"
)
DOUBLE_SURNAMES = "欧阳|歐陽|司马|上官|诸葛|司徒|皇甫|夏侯|慕容|令狐"
CHINESE_NAMING = "我叫|名字[是叫]|名叫|姓名|收[件货]人|联系人|持卡人|申请人|乘客|户名|署名"
CHINESE_INTRODUCING = (
    "我是|本人|这里是|客服|客户|用户|转告|联系|老公|老婆|妻子|丈夫|儿子|女儿|同事|朋友|尊敬的|亲爱的"
)
CHINESE_TITLES = "先生|女士|小姐|太太|经理|师傅|老师|医生|同学|阿姨"
