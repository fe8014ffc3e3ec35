"""Words and letters that show a text's language where it is too short for statistics. Model-written.

Words are folded. A word may stand under several languages, and none is a common English word.
"""

from functools import cache

from opinionmill.text.lexical.lexicon import opinion_lexicon

ENGLISH_WORDS = frozenset(
    """
    the and it this that with for not very but you have has had my of to is was are were be been they i
    n't 's would will can does did good great bad nice best love like work works from too what when just
    """.split()  # noqa: SIM905
)
_REVIEW_WORDS = """
    about after again all always any back because buy came could day even ever every food get got how its much
    need new now one only other our out please price quality really room should some staff still than thank
    thanks their them there thing time try up us use used using way we well why your battery delivery screen
    money ahead open driver ride rides trip game make many more most far or at by if keep must ones
    """.split()  # noqa: SIM905
# English words that are also native to another language.
SHARED = frozenset(
    """
    i to is my of was will for has had 's can just bad all we us or at by fine fast die gut hell pain sale mar
    lie lent rape tout ruin genial prefer dull hard warm mal dire lame mad rip sin sins con cons dent dents
    gain lag plus hot pan hang slut mat far most game adore grave bravo precise
    """.split()  # noqa: SIM905
)
# Words that reviewers use in many languages, and that CLD2 would count for English.
BORROWED = frozenset(
    """
    app apps application applications super top cool bug bugs ok okay simple impossible ideal pro bonus fan
    fans fun wow smart spam update service stable satisfaction restaurant hotel problem
    """.split()  # noqa: SIM905
)
COMMON_ENGLISH = ENGLISH_WORDS.union(_REVIEW_WORDS) - SHARED
# Hindi in Latin letters, which is written mixed with English and so passes as English.
HINGLISH = frozenset(
    """
    hai hain nahi nahin nhi bahut bohot bahot acha accha achha bakwas bekar koi kya bhi karo yeh mujhe bhai
    matlab sabse kuch lekin raha hota
    """.split()  # noqa: SIM905
)
_ALSO_TYPOS = frozenset("est nie mai tak boa gut por les los mas das bola perfekt".split())  # noqa: SIM905
_FRENCH_NOUNS = frozenset({"service", "experience", "place"})  # English in any other Romance language
# Endings of English words that a Romance language may spell alike.
_LATIN_ENDINGS = tuple("ble bles al or ion ile ure ine ive ate ite ute ude ide".split())  # noqa: SIM905
_FRENCH_ENDINGS = (*_LATIN_ENDINGS, "ant", "ent", "ents", "ions", "ce", "que", "ct")
_SHARED_ENDINGS = dict.fromkeys(("es", "pt", "it", "ro", "ca", "gl"), _LATIN_ENDINGS) | {
    "fr": _FRENCH_ENDINGS
}

# Where languages tie, the earlier one is named.
_WORDS = {
    "fr": """l' d' j' c' n' qu' s' m' le la les de des du un une et est pas ne je il elle nous vous se ce
        cette en ma avec mais tres trop tout rien que qui mon mes sur dans au aux depuis toujours jamais
        vraiment assez bien bon bonne mauvais mauvaise nul nulle genial geniale parfait parfaite excellente
        merci bof sympa pratique facile utile inutile efficace rapide cher decu decue decevant decevante
        satisfait satisfaite moyen moyenne dommage interessant interessante motivant motivante agreable
        magnifique merveilleux superbe fabuleux exceptionnel impec conforme recommande fonctionne marche aime
        appli produit livraison qualite probleme lamentable arnaque delicieux propre accueil chambre meilleur
        meilleure incroyable etait etaient sont avait aussi apres beaucoup peu tous soir matin quand donc
        alors etre fait votre notre chez comme aucun aucune""",
    "es": """el la los las de del un una en se es que por para pero muy mas todo nada siempre nunca esta bien
        bueno buena buen buenisimo buenisima malo mala pesimo pesima excelente exelente genial perfecto
        perfecta gracias encanta gusta mejor peor recomiendo recomendable recomendado servicio aplicacion
        producto calidad precio rapido facil util funciona sirve caro barato bonito bonita basura estafa""",
    "pt": """de da dos das uma que nao muito mais tudo nada sempre nunca esta para bom boa otimo otima ruim
        pessimo pessima horrivel excelente perfeito perfeita obrigado obrigada gostei adorei amei melhor pior
        recomendo produto aplicativo qualidade entrega atendimento rapido facil funciona caro maravilhoso""",
    "it": """l' dell' all' il la di che una molto tutto niente sempre mai sono della bene buono buona ottimo
        ottima pessimo pessima perfetto perfetta eccellente bello bella bellissimo bellissima fantastico
        grazie consiglio consigliato sconsiglio prodotto applicazione servizio prezzo veloce utile inutile
        funziona""",
    "de": """der das und ist nicht ein eine ich es mit sehr zu auch aber alles nichts immer nie wieder leider
        gut gute guter gutes schlecht schlechte prima klasse perfekt schon danke empfehlenswert zufrieden
        enttauscht enttauschend funktioniert schnell schnelle teuer lecker freundlich einfach schrott passt
        hervorragend ausgezeichnet lieferung qualitat produkt keine kein gerne""",
    "nl": """de het een en niet ik heel zeer erg maar geen alles altijd nooit goed goede slecht slechte prima
        mooi mooie fijn fijne handig handige leuk lekker geweldig uitstekend waardeloos tevreden bedankt werkt
        snel snelle duur aanrader makkelijk levering kwaliteit""",
    "sv": """och ar det inte jag som en ett mycket valdigt jattebra dalig daligt toppen kanon perfekt nojd
        tack snabb snabbt snygg fungerar funkar rekommenderar leverans kvalitet""",
    "da": """og er det ikke jeg som en meget rigtig godt darlig darligt perfekt tilfreds tak hurtig hurtigt
        virker anbefales levering kvalitet fint""",
    "no": """og er det ikke jeg som en veldig godt darlig perfekt fornoyd takk rask raskt virker fungerer
        anbefales levering kvalitet fint kjempebra""",
    "fi": "ja ei erittain todella hyva huono loistava mahtava kiitos toimii nopea suosittelen tuote",
    "pl": """nie jest sie na bardzo tak wszystko jak dla oraz byl byla bylo dobry dobra dobre dobrze slaby
        slaba slabe slabo swietny swietna swietne swietnie polecam polecamy odradzam dziekuje fajny fajna
        fajne tragedia porazka masakra rewelacja czysto brudno drogo smaczne pyszne szybko szybka dziala pokoj
        pokoje jedzenie obsluga aplikacja produkt niestety brak przy przez tylko jednak byly""",
    "cs": """je se na jsem jsme neni velmi moc vse vsechno byl byla bylo dobry dobra dobre skvely skvela
        skvele vyborny vyborna vyborne vynikajici spatny spatna spatne hrozny hrozne hruza perfektni
        doporucuji doporucuju nedoporucuji dekuji spokojenost prijemna prijemne jidlo obsluha prostredi
        funguje nefunguje""",
    "sk": """je sa na som sme nie velmi vsetko bol bola bolo dobry dobra dobre skvely skvela skvele vyborny
        vyborna vyborne vynikajuce hrozny hrozne odporucam neodporucam dakujem spokojnost prijemna prijemne
        jedlo obsluha prostredie funguje nefunguje""",
    "ro": "si este nu foarte buna bine prost proasta recomand multumesc multumit produs produsul calitate",
    "hu": "az es nem nagyon jo rossz kivalo szuper remek tokeletes ajanlom koszonom gyors termek",
    "tr": "bir cok degil iyi guzel kotu harika mukemmel berbat tesekkurler tavsiye uygulama urun hizli",
    "id": "yang tidak sangat ini bagus mantap jelek buruk keren terima kasih aplikasi cepat membantu banget",
    "ru": """и не на что это все очень как нет хорошо хорошии хорошее хорошая плохо плохои отлично отличныи
        отличное отличная ужасно ужас супер класс спасибо рекомендую нравится нормально удобно работает
        приложение товар качество""",
    "uk": """і не на що це все дуже як добре гарно гарнии погано чудово чудовии жахливо супер клас дякую
        рекомендую зручно працює додаток товар якість""",
    "bg": "и не на че това много съм добре добър лошо отлично супер благодаря препоръчвам работи",
    "hi": "है हैं नहीं बहुत और का की में अच्छा अच्छी बढिया खराब बेकार ठीक धन्यवाद",
}
_LETTERS = {
    "pl": "łąężśźń",
    "cs": "řěů",
    "sk": "ľĺŕ",
    "de": "ß",
    "pt": "ãõ",
    "hu": "őű",
    "tr": "ğı",
    "ro": "șț",
    "ru": "ыэ",
    "uk": "їєґ",
}
CLUE_ORDER = tuple(_WORDS)
LANGUAGE_OF_LETTER = {letter: code for code, letters in _LETTERS.items() for letter in letters}


@cache
def words_of(language: str) -> frozenset[str]:
    return frozenset(_WORDS[language].split())


@cache
def languages_of_words() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for code in _WORDS:
        for word in words_of(code):
            found.setdefault(word, []).append(code)
    return found


@cache
def english_words() -> frozenset[str]:
    """Common words and words of opinion that are no other language's."""
    opinions = (word for word in opinion_lexicon() if not word.endswith(_FRENCH_ENDINGS))
    return frozenset({*COMMON_ENGLISH, *opinions} - SHARED - BORROWED - languages_of_words().keys())


def is_weak(clue: str) -> bool:
    """Whether misspelt English, initials or Hinglish may well give a telling word."""
    return (len(clue) < 3 and clue.isalpha()) or clue in _ALSO_TYPOS


def has_english_opinion(words: list[str], language: str) -> bool:
    """Whether a word is English, and not also `language`'s."""
    if not english_words().isdisjoint(words):
        return True
    if language in _SHARED_ENDINGS:
        words = [word for word in words if not word.endswith(_SHARED_ENDINGS[language])]
        if not _FRENCH_NOUNS.isdisjoint(words):
            return True
    return any(word in opinion_lexicon() and word not in SHARED and word not in BORROWED for word in words)
