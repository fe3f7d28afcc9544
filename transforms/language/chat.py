"""Words of hurried chat that say nothing of its subject."""

from failtrail.transforms.language.stopwords import word_set

# Greetings, pleas, laughter and forms of address, which people keep when they switch to English.
FILLER = word_set(
    "hi hii hiii hello helo hlo hey heyy hiya yo pls plz plzz plss pleez plese kindly thx thnx thanx ty tq tysm "
    "okk um umm uh uhh erm hm hmm ah oh ugh argh lol lmao rofl haha hahaha hehe omg wtf smh ffs "
    "tbh btw fyi idk asap bro bruh dude mate sir madam maam mam "
    "bhai bhaiya yaar yar ji arre arey acha achha accha namaste jaldi "
    "hola oye amigo amiga porfa porfavor gracias jaja jajaja olá oi obrigado obrigada kkk kkkk "
    "bonjour salut svp merci mdr hallo moin bitte danke ciao grazie "
    "lah lor leh kak sih nih tolong abeg salam habibi yalla"
)
# The small words of Hindi and Spanish, as they are typed around English ones.
BORROWED = word_set(
    "hai hain hu hun hoon ho hota hoti hua hui raha rahi rahe rha rhi gaya gayi gya tha thi kya kyu kyun kyon "
    "kaise kab kaha kahan kidhar mera meri mere mujhe mai aap apna ka ki ke ko se pe bhi aur ye yeh "
    "kar karo kare karna karu kiya batao bataye abhi tak "
    "el mi mis es esta que donde como quiero puedo necesito para por favor"
)
SHORTHAND = {
    "u": "you", "ur": "your", "wat": "what", "wen": "when", "hw": "how", "abt": "about",
    "acc": "account", "acct": "account", "pwd": "password", "pw": "password", "msg": "message",
    "amt": "amount", "txn": "transaction", "nahi": "not", "nahin": "not", "nhi": "not",
}  # fmt: skip
