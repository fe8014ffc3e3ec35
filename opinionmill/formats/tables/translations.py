"""The words of exports in other languages, as the English ones that the readers know. Model-written.

The languages are French, Spanish, Portuguese, Italian, German, Dutch, Swedish, Danish, Norwegian, Polish,
Czech, Russian, Ukrainian and, for the commonest names, Greek, Turkish and Hindi. Words are `unaccented`.
"""

import unicodedata


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFD", text)
    return "".join(letter for letter in letters if not "\u0300" <= letter < "\u0370")


def _inverted(meanings: dict) -> dict:
    return {word: meaning for meaning, words in meanings.items() for word in unaccented(words).split()}


# None is also an English word that a column may be named by.
COLUMN_WORDS: dict[str, str] = _inverted(
    {
        "review": """avis reseña reseñas avaliação resenha recensione recensioni bewertung bewertungen
            rezension beoordeling recensie recension omdöme anmeldelse opinia opinie opinii recenzja recenzji
            recenze hodnocení отзыв отзыва отзывы відгук відгуку κριτική κριτικής yorum समीक्षा""",
        "comment": """commentaire commentaires comentario comentarios commento commenti kommentar kommentare
            opmerking opmerkingen commentaar toelichting komentarz komentarza komentář комментарий комментария
            коментар σχόλιο टिप्पणी""",
        "text": "texte texto testo tekst treść текст κείμενο metin",
        "content": "contenu contenido conteúdo contenuto inhalt inhoud obsah",
        "review text": "bewertungstext rezensionstext recensionstext",
        "title": """titre título titolo titel überschrift rubrik overskrift tytuł nadpis заголовок τίτλος
            başlık""",
        "rating": """étoiles estrellas estrelas stelle voto puntuación calificación valoración valutazione
            sterne sternebewertung sterren cijfer betyg stjärnor stjerner karakter ocena gwiazdki hvězdičky
            оценка рейтинг оцінка βαθμολογία puan रेटिंग""",
        "date": "fecha datum dato bewertungsdatum дата ημερομηνία tarih तारीख",
        "product": """produit producto produto prodotto produkt produktu artikel výrobek товар товара товару
            продукт προϊόν ürün उत्पाद établissement magasin tienda loja negozio filiale winkel butik
            sklep""",
        "product name": "produktname artikelname productnaam produktnamn produktnavn",
        "name": "nom nombre nome naam namn navn nazwa název название назва имя",
        "author": """auteur autor autore verfasser författare автор utilisateur usuario utente benutzer nutzer
            gebruiker użytkownik uživatel пользователь cliente kunde klant kund klient pseudo""",
        "reply": """réponse respuesta resposta risposta antwort antwoord reactie svar odpowiedź odpověď ответ
            відповідь""",
        "pro": """avantages positifs ventajas vantagens pregi vorteile positiv voordelen pluspunten fördelar
            fordele zalety plusy klady výhody достоинства плюсы переваги""",
        "con": """inconvénients négatifs desventajas contras contro contra desvantagens difetti nachteile
            negativ nadelen minpunten nackdelar ulemper wady minusy zápory nevýhody недостатки минусы
            недоліки""",
        "price": "prix precio preço prezzo preis prijs pris cena цена",
        "language": "langue idioma lingua sprache taal språk język jazyk язык",
    }
)
LINKING_WORDS = frozenset(
    {"de", "du", "des", "d", "l", "la", "del", "della", "da", "do", "der", "van", "points"}
)

MONTHS: dict[str, int] = _inverted(
    {
        1: """jan january janvier janv enero ene janeiro gennaio januar jänner januari stycznia ledna января
            січня""",
        2: """feb february février févr febrero fevereiro fev febbraio februar februari lutego února февраля
            лютого""",
        3: "mar march mars marzo março märz maart mrt marts marca března марта березня",
        4: "apr april avril avr abril abr aprile kwietnia dubna апреля квітня",
        5: "may mai mayo maio maggio mei maj maja května мая травня",
        6: "jun june juin junio junho giugno juni czerwca června июня червня",
        7: "jul july juillet juil julio julho luglio juli lipca července июля липня",
        8: "aug august août agosto augustus augusti sierpnia srpna августа серпня",
        9: "sep sept september septembre septiembre setembro settembre września září сентября вересня",
        10: "oct october octobre octubre outubro ottobre oktober okt października října октября жовтня",
        11: "nov november novembre noviembre novembro listopada listopadu ноября листопада",
        12: """dec december décembre diciembre dic dezembro dez dicembre dezember desember grudnia prosince
            декабря грудня""",
    }
)

# Patterns, for text in lower case that keeps its accents.
OUT_OF = "sur|de|su|von|van|av|af|na|z|из|з"
STARS = (
    r"[ée]toiles?|estrell?as?|stell[ae]|sterne?n?|ster(?:ren)?|stj[äe]rn\w+|gwiazd\w+|hvězd\w+|зв[её]зд\w*"
)
NOTHING = (
    "rien|r[.]?a[.]?s|aucune?s?|néant|nada|ningun[oa]|nenhuma?|niente|nulla|nessuno|nichts|keine|niets|niks|geen"
    "|inget|ingen|intet|brak|nic|žádné|нет|нету|ничего|немає"
)
