// Patterns for what is typed in a search box. Case, accents and the shape of an apostrophe do not matter.

const ACCENTS = "[\\u0300-\\u036f]";
const STROKED = { ł: "l", ø: "o", đ: "d", ı: "i", ς: "σ", "’": "'" };
const SPACED_SCRIPT = /^[\p{N}\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{Script=Devanagari}]/u;

const folded = (text) => text.toLowerCase().normalize("NFD").replace(new RegExp(ACCENTS, "g"), "").normalize("NFC")
  .replace(/[łøđıς’]/g, (letter) => STROKED[letter]);

// For each plain letter, those that fold to it.
const VARIANTS = new Map();
for (const [first, last] of [[0xc0, 0x52f], [0x1e00, 0x1fff], [0x2019, 0x2019]]) {
  for (let code = first; code <= last; code++) {
    const letter = String.fromCodePoint(code);
    const plain = folded(letter);
    if (plain && plain !== letter) VARIANTS.set(plain, (VARIANTS.get(plain) ?? "") + letter);
  }
}

function letterPattern(letter) {
  if (letter === " ") return "\\s+";
  return VARIANTS.has(letter) ? `[${letter}${VARIANTS.get(letter)}]` : letter.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");
}

// Each word, or run of words in quotation marks, as a pattern for the start of a word.
function searchPatterns(search = "") {
  const terms = folded(search).match(/["“„«][^"“”„«»]+["”“»]|[^\s"“”„«»]+/g) ?? [];
  return terms.map((term) => term.replace(/["“”„«»]/g, "").replace(/\s+/g, " ").trim()).filter(Boolean).map((term) => {
    const letters = [...term].map(letterPattern);
    // Looking behind only once the first letter has matched is many times faster.
    if (SPACED_SCRIPT.test(term)) letters[0] += "(?<![\\p{L}\\p{M}\\p{N}].)";
    return new RegExp(`${letters.join(`${ACCENTS}*`)}\\p{M}*`, "iu");
  });
}
