"""Which texts are plainly not English. Short or sloppy English gives no evidence, and passes."""

from functools import lru_cache

import numpy as np

from opinionmill.text.tokens import Tokens

ENGLISH_WORDS = frozenset(
    """
    the and it this that with for not very but you have has had my of to is was are were be been they i
    n't 's would will can does did good great bad nice best love like work works from too what when just
    """.split()  # noqa: SIM905
)
# Common words, spelt as the tokeniser does, less those that English, its typos, brands and menus share.
_FOREIGN = {
    "Spanish": "que muy pero por para una del es lo se mas como esta este bueno buena buen gracias "
    "excelente producto calidad funciona tiene cuando porque todo nada bien mejor precio llego gusta encanta "
    "aplicacion puedo recomiendo malo mala fue hace sirve perfecto",
    "Portuguese": "nao muito uma bom boa otimo otima mais meu minha gostei produto qualidade aplicativo "
    "consigo recomendo foi isso bem ruim",
    "French": "les des est tres pas une je pour avec dans sur qui mais il sont bonne produit qualite ne "
    "nous vous cette trop tout suis fonctionne parfait ete aux beaucoup merci",
    "Italian": "che molto sono della ottimo ottima buono buona prodotto qualita anche questo questa piu "
    "funziona consiglio gli nel sempre bene perfetto",
    "German": "und der das ist nicht sehr ich ein eine mit auch fur auf sich aber nur noch nach wie zu habe "
    "sind wird kann leider funktioniert alles schlecht qualitat gerat schnell gute zufrieden",
    "Dutch": "het een niet zeer goed voor maar ook zijn heb ik werkt geen deze naar erg",
    "Nordic": "och inte det ikke jeg jag mycket meget veldig fungerar",
    "Polish": "nie jest bardzo sie polecam dobry dziala tylko wszystko",
    "Turkish": "bir cok bu icin guzel iyi degil uygulama ama urun",
    "Indonesian": "yang tidak sangat bagus saya ini untuk bisa dengan sudah aplikasi tapi barang nya",
    "Hindi": "hai nahi bahut hain kya raha accha acha bhi aur karo",
    "Tagalog": "ang mga naman ako yung maganda salamat siya",
    "Vietnamese": "khong cua nhung duoc đuoc nhieu",
    "Swahili": "sana nzuri kwa lakini",
}
_FOREIGN_WORDS = frozenset(" ".join(_FOREIGN.values()).split())
_SHARED = frozenset(
    {"was", "i", "to", "is", "my", "of", "will", "for", "has", "had", "'s", "can", "just", "best"}
)
_OTHER, _ENGLISH, _FOREIGN_WORD, _OTHER_SCRIPT, _LATIN = range(5)


def not_english(tokens: Tokens) -> np.ndarray:
    """For each text, whether another script, or another language's common words, outweigh its English."""
    word_kinds = np.fromiter(map(_kind, tokens.words), np.uint8, len(tokens.words))
    foreign = np.zeros(len(tokens.texts), bool)
    if _FOREIGN_WORD not in word_kinds and _OTHER_SCRIPT not in word_kinds:
        return foreign
    kinds = word_kinds[tokens.ids]
    first_tokens = tokens.sentence_starts[tokens.text_starts]
    marks = np.flatnonzero((kinds == _FOREIGN_WORD) | (kinds == _OTHER_SCRIPT))
    for text in np.unique(first_tokens.searchsorted(marks, "right") - 1).tolist():
        own = slice(first_tokens[text], first_tokens[text + 1])
        counts = np.bincount(kinds[own], minlength=5)
        letters = np.bincount(kinds[own], tokens.ends[own] - tokens.starts[own], minlength=5)
        markers = len(set(tokens.ids[own][kinds[own] == _FOREIGN_WORD].tolist()))
        by_words = (
            markers >= 2 and markers > 3 * counts[_ENGLISH] and 10 * counts[_FOREIGN_WORD] > counts[_LATIN]
        )
        by_script = letters[_OTHER_SCRIPT] > max(1, letters[_LATIN] + 10 * letters[_ENGLISH])
        foreign[text] = by_words or by_script
    return foreign


@lru_cache(maxsize=1 << 16)
def _kind(word: str) -> int:
    if word in ENGLISH_WORDS and word not in _SHARED:
        return _ENGLISH
    if word in _FOREIGN_WORDS:
        return _FOREIGN_WORD
    if not word[0].isalpha():
        return _OTHER
    return _OTHER_SCRIPT if min(word) >= "\u0370" and not "\u1d00" <= word[0] <= "\u1eff" else _LATIN
