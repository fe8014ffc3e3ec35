"""The closed classes of words that OPINE's rules name."""

from opinionmill.text.negation import NEGATORS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# PMI is measured against these, and against the opinion lexicon unless that is turned off.
KEYWORDS = {
    **dict.fromkeys(
        _words(
            "good great excellent nice fantastic wonderful amazing awesome perfect superb outstanding best "
            "better superior love loved loves like enjoy enjoyed recommend happy pleased impressed easy well"
        ),
        1,
    ),
    **dict.fromkeys(
        _words(
            "bad poor awful terrible horrible nasty worst worse inferior wrong hate hated dislike sucks "
            "disappointed disappointing annoying useless difficult problem problems complaint broken broke"
        ),
        -1,
    ),
}

# How far a degree word moves the strength of its head.
DEGREES = {
    **dict.fromkeys(
        _words(
            "absolutely amazingly completely exceptionally extremely incredibly insanely most perfectly "
            "ridiculously terribly horribly totally unbelievably utterly"
        ),
        2,
    ),
    **dict.fromkeys(
        _words("very really so super too overly highly truly especially particularly much far way real"), 1
    ),
    **dict.fromkeys(_words("quite more as that"), 0),
    **dict.fromkeys(
        _words("bit little tad slightly somewhat fairly rather pretty kinda relatively reasonably almost"), -1
    ),
}
GRADERS = _words("very so too really quite pretty extremely super bit fairly incredibly rather somewhat")
EXCESSES = _words("too overly excessively")
NEGATIONS = frozenset(NEGATORS) | _words("nor cannot rarely seldom nowhere")
CONTRASTS = _words("but yet although though however whereas despite except")

COPULAS = _words("is are was were be been being am 's 're 'm")
LIGHT_VERBS = COPULAS | _words(
    "have has had having 've do does did get gets got seem seems seemed become becomes became "
    "make makes made go goes went come comes came"
)
DETERMINERS = _words("the this that these those a an my our your their his her its some all any each every")

# Adjectives and adverbs of quantity, reference and time, which carry no opinion.
PLAIN_WORDS = _words(
    "other same first second third next last own many few several more most less least such only whole "
    "entire previous current main various certain single double extra additional overall actual able sure "
    "due particular similar usual original recent left else also just even still always never ever often "
    "again here there now then back out up down off in on over away around however though actually "
    "definitely certainly probably maybe usually already once twice yet not n't no so very too really quite "
    "pretty much as about almost all both either when where how why today finally especially simply enough "
    "ago later rather far way bit instead anyway together sometimes soon only mostly"
)

# Nouns that stand for anything, or for the writer's circumstances. They seed the assessor's negative class.
EMPTY_NOUNS = _words(
    "thing stuff something anything everything nothing one ones lot bit kind sort type way part point fact "
    "reason case time day week month year hour minute second night today moment while people person "
    "everyone anyone someone friend wife husband son daughter family review reviewer star pro con idea job "
    "experience purchase opinion end couple number rest side top bottom matter example question other none "
    "plenty deal course chance piece amount world city condition change benefit"
)

# The ends and the middle of the scale of plain positive and negative words.
EXTREMES = _words(
    "amazing awesome best brilliant excellent exceptional extraordinary fabulous fantastic flawless heavenly "
    "incredible magnificent marvelous outstanding perfect phenomenal spectacular stellar stunning superb "
    "terrific wonderful love loved loves adore abysmal appalling atrocious awful disgusting dreadful "
    "horrendous horrible horrid pathetic terrible useless worst worthless garbage hate hated"
)
MILD_WORDS = _words("decent fine fair adequate acceptable reasonable satisfactory passable mediocre meh")
LUKEWARM = _words("ok okay alright average")

# Things of which more is better (1) or worse (-1), and adjectives for much (1) or little (-1) of them.
MEASURES = {
    **dict.fromkeys(
        _words(
            "quality life resolution speed capacity memory storage portion serving selection volume speaker"
        ),
        1,
    ),
    **dict.fromkeys(_words("price cost expense fee bill wait delay lag latency noise fan"), -1),
}
AMOUNTS = {
    **dict.fromkeys(_words("high higher highest steep hefty huge big large long longer loud louder"), 1),
    **dict.fromkeys(_words("low lower lowest small smaller tiny short shorter minimal quiet"), -1),
}

# Everyday review words that the opinion lexicon lacks, or reads otherwise. They are used only beside it.
LEXICON_AMENDMENTS = {
    **dict.fromkeys(
        _words("yummy yum tasty flavorful juicy cozy crispy speedy responsive favourite legit"), 1
    ),
    **dict.fromkeys(
        _words("yuck meh soggy oily watery laggy pricy overheats died downside underwhelming"), -1
    ),
    **dict.fromkeys(LUKEWARM, 1),
    **dict.fromkeys(_words("fried cheap cheaper dark plot wild twist work works worked top led hot"), 0),
}
