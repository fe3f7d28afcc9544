"""Everyday words of other languages in Latin script, which the English tagger would take for names.

They are function words, courtesies, forms of address and the commonest words of support, without accents.
"""

from failtrail.transforms.language.stopwords import word_set

_SPANISH = """
    que por para pero porque como cuando donde cual cuanto quien unos unas tus nuestro nuestra esto eso esa
    ese este esta estos estas estoy estan estamos estaba fue hemos tengo tiene tienen quiero quisiera necesito
    puedo puede puedes pueden podria hace hacen hacer dijo sigo sigue llega llego funciona sirve aparece muy
    nadie nunca siempre todavia aun tambien aqui ahora hoy ayer manana desde hasta sobre otra otro todos
    alguien vez usted ustedes ellos llamo nombre hola oye buenas buenos buen dias tardes noches gracias muchas
    porfa disculpa disculpe entendido perdon siento lamento lamentamos entiendo claro perfecto listo bueno pues saludo
    saludos atentamente estimado estimada senor senora senorita sr sra srta amigo amiga hijo hija esposo esposa
    hermano hermana cliente usuario agente equipo soporte servicio ayuda pedido cuenta tarjeta pago cobro
    factura reembolso envio paquete contrasena codigo correo dinero problema cancelar hablar hable nuevo nueva
"""
_PORTUGUESE = """
    nao uma meu minha meus minhas seu sua voce voces ele isso esse essa sou estou tenho tem quero queria
    preciso posso pode consigo vou foi fiz chegou muito mais ainda agora hoje ontem quando onde qual quem
    ninguem tudo pelo pela pra tambem mesmo chamo nome tarde noite obrigado obrigada valeu desculpe desculpa
    desculpas sinto entendi certo atenciosamente abraco abracos prezado prezada senhor senhora filho filha
    marido irmao irma atendente atendimento equipe suporte ajuda conta cartao pagamento cobranca fatura boleto
    entrega senha dinheiro produto falar
"""
_FRENCH = """
    je nous vous une sont suis etes avez avons c'est j'ai n'ai n'est m'appelle mes votre vos cette avec dans
    mais qui quoi quand pourquoi rien toujours jamais tres trop deja depuis hier aujourd'hui demain ici aucun
    aucune veux voudrais peux peut pouvez veuillez fait bonjour bonsoir salut bonne journee merci beaucoup svp
    desole desolee cordialement madame monsieur mme fille fils femme frere soeur conseiller commande colis
    compte carte paiement facture remboursement livraison probleme annuler parler pourriez auriez excusez
"""
_GERMAN = """
    ich wir sie ihr ihre ihren ihrem ihrer ihnen mich uns mein meine meinen meinem meiner dein deine unser
    unsere eine einen einem einer kein keine keinen nicht nichts und oder aber dass weil wenn ist sind wurde
    wird werden habe haben kann konnen mochte brauche geht funktioniert kommt wie wann warum auch noch schon
    sehr immer wieder jetzt heute gestern seit nach auf zum zur vom diese dieser dieses heisse hallo moin
    guten danke vielen bitte leider entschuldigung geehrte geehrter liebe lieber viele freundlichen
    freundliche gruss grusse grussen herr herrn frau sohn tochter bruder schwester kollege kollegin kunde
    kundin mitarbeiter kundenservice hilfe frage antwort bestellung lieferung rechnung paket konto karte
    passwort geld fehler falsch
"""
_INDONESIAN = """
    saya aku kamu anda ini itu dari untuk dengan oleh pada atas atau tapi karena kalau tidak gak nggak bukan
    belum sudah udah masih sedang akan bisa mau ingin harus lagi juga saja sekali banget terus apa kenapa
    kapan bagaimana gimana berapa sekarang kemarin besok nama selamat pagi siang malam terima kasih makasih banyak
    tolong mohon maaf silakan baik kak kakak bapak ibu mbak anak suami istri pelanggan layanan bantu pesanan
    pesan barang akun bayar pembayaran saldo kirim pengiriman alamat nomor aplikasi masuk gagal
"""
_HINGLISH = """
    mera mujhe aap aapka aapki aapke apna hamara woh kyu kyun kab kaise kahan kitna kuch nahi nahin
    nhi hain tha hoga hota hoti raha rahe gayi karo karna karta karti karke kijiye aaya chahiye sakta aaj aur
    lekin bhi toh mein liye bahut phir baat naam kaam paisa paise namaste dhanyavaad shukriya kripya theek
    accha acha haan jaldi bhai bhaiya yaar
"""
_ITALIAN_AND_DUTCH = """
    sono mio questo perche voglio vorrei grazie buongiorno ciao ordine een mijn niet geen voor naar heb graag
    bedankt groeten bestelling avrei potrebbe scusi buonasera signor signora signorina kunt
    waar waarom wanneer goedemorgen goedemiddag goedenavond beste geachte meneer mevrouw heer
"""
GERMAN = word_set(_GERMAN)
# Each of these shows that its text is not plain English.
TELLING = GERMAN | word_set(_SPANISH + _PORTUGUESE + _FRENCH + _INDONESIAN + _HINGLISH + _ITALIAN_AND_DUTCH)
# These are also English words, abbreviations or names, so they are everyday words only among telling ones.
SHARED = word_set(
    """
    el la los las un una del de en es mi mis tu su sus se te le lo al con sin son soy ya yo si mas hay han ser
    favor dia mira dice mal bien ella nada todo algo
    os um em da dos das na nas com sem ao eu oi ou ate vai ta sim ola bom boa ela cade
    les des du au aux et il ne pas ce ca mon ma sur par pour comment encore est tout notre mari
    der die dem den ein bin hat war mit bei von zu im er wo wer tag morgen dank mir nur aus fur uber
    dan di ke ada sama cara dana kali mana lama salah dong nih sih min pak bu salam kami yang aja halo tanya
    hai ho hu hoon hua hui thi ka ki ko ji ye yeh pe kar kal tak main hum rahi bol bola aa kya koi mila diya
    mere maine wilt liya kiya gaya abhi meri che della
    """
)
CONJUNCTIONS = word_set("y e et und dan aur hai hu hoon")
# In German the word after one of these is a noun.
GERMAN_DETERMINERS = word_set("der die das dem den des im am zum zur vom beim ins") | frozenset(
    stem + ending
    for stem in ("ein", "kein", "mein", "dein", "sein", "ihr", "unser", "dies", "welch", "jed")
    for ending in ("", "e", "en", "em", "er", "es")
)
