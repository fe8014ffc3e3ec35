"""The words that negate. neural/heads/pairs.py has a list of its own, which trained weights depend on."""

# As tokens. A saved `lhmm` model tags differently if these change.
NEGATORS = ("not", "n't", "no", "never", "nothing", "none", "neither", "without", "hardly", "barely")

# The tokeniser splits these as if they had their apostrophe.
BARE_CONTRACTIONS = (
    *("dont", "doesnt", "didnt", "isnt", "arent", "wasnt", "werent", "hasnt", "havent", "hadnt"),
    *("cant", "wont", "couldnt", "wouldnt", "shouldnt", "aint"),
)

# A regular expression for one whole negating word as it is typed. Match it without regard to case.
NEGATOR_PATTERN = rf"\b(?:{'|'.join((*NEGATORS, 'cannot', *BARE_CONTRACTIONS))}|\w+ ?n ?['’`;]t)\b"

# What may stand between a negation and the words that it turns: "not at all good".
FILLERS = (
    *("a", "an", "the", "as", "at", "all", "be", "been", "so", "too", "that", "very", "really", "quite"),
    *("even", "any", "always", "have", "had", "particularly", "much"),
)
