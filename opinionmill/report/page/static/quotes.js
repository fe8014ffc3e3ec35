// A list of quotes: one for each review, with its source and its whole text.

const BATCH = 20;
const SEARCHED_BONUS = 100; // to the clarity of a sentence that holds what was searched for
const LONGEST_QUOTE = 500; // characters

// A review's clearest mention that fits; or else, or in a search for words, the place of those words.
// Python's offsets count code points, and these count UTF-16 units.
function quoteOf({ review, places }, patterns, byWords) {
  const clarityOf = (place) => {
    const [clarity, inTitle, start, end] = review.spans[place];
    const sentence = (inTitle ? review.title : review.text).slice(start, end);
    return clarity + SEARCHED_BONUS * patterns.some((pattern) => pattern.test(sentence));
  };
  const clearest = places.reduce((best, place) => (clarityOf(place) > clarityOf(best) ? place : best), places[0]);
  if (clearest === undefined || byWords) {
    const [pattern] = patterns;
    const inTitle = !review.text.trim() || Boolean(pattern && !pattern.test(review.text));
    const text = inTitle ? review.title : review.text;
    return { review, text, inTitle, clarity: 0, side: "", marks: [], ...clip([0, text.length], pattern ? text.search(pattern) : 0) };
  }
  const [, inTitle, ...points] = review.spans[clearest];
  const text = inTitle ? review.title : review.text;
  const characters = /[\ud800-\udbff]/.test(text) && [...text];
  const edges = characters ? points.map((point) => characters.slice(0, point).join("").length) : points;
  const marks = [["b", ...edges.slice(2, 4)], ["mark", ...edges.slice(4)]];
  const centre = edges[5] ? edges[4] : edges[2];
  return { review, text, inTitle: Boolean(inTitle), clarity: clarityOf(clearest), side: review.labels[clearest].side, marks, ...clip(edges, centre) };
}

function clip([first, last], centre) {
  const start = Math.max(first, Math.min(centre - LONGEST_QUOTE / 2, last - LONGEST_QUOTE));
  const end = Math.min(last, start + LONGEST_QUOTE);
  return { start, end, opening: start > first ? "… " : "", closing: end < last ? " …" : "" };
}

const wordsOf = ({ text, start, end, opening, closing }) => `${opening}${text.slice(start, end).trim()}${closing}`.toWellFormed();

// The clearest first, and words that were quoted already last.
function ordered(quotes) {
  const seen = new Map();
  for (const quote of quotes.sort((one, other) => other.clarity - one.clarity)) {
    const key = wordsOf(quote).toLowerCase().replace(/[ .!]+$/, "");
    seen.set(key, (quote.repeats = seen.get(key) ?? 0) + 1);
  }
  return quotes.sort((one, other) => one.repeats - other.repeats);
}

function marked(text, start, end, marks, patterns) {
  const found = patterns.flatMap((pattern) => [...text.matchAll(new RegExp(pattern, "giu"))])
    .map((match) => ["mark", match.index, match.index + match[0].length, "found"]);
  const spans = [...found, ...marks].filter(([, first, last]) => first < end && last > start);
  const edges = spans.flatMap(([, first, last]) => [first, last]).filter((edge) => edge > start && edge < end);
  const cuts = [...new Set([start, end, ...edges])].sort((one, other) => one - other);
  const fragment = document.createDocumentFragment();
  cuts.slice(1).forEach((stop, place) => {
    const [tag, , , className] = spans.find(([, first, last]) => first <= cuts[place] && cuts[place] < last) ?? [];
    const words = text.slice(cuts[place], stop);
    fragment.append(tag ? element(tag, className, words) : words);
  });
  return fragment;
}

const productsOf = (review) => [...review.products.keys()].filter((name) => name !== "(not given)");

function sourceOf(review) {
  const products = productsOf(review);
  return [
    `${review.file ? `${review.file}, ` : ""}row ${review.row}`,
    review.id && `id ${review.id}`,
    review.rating !== null && `${review.rating} ★`,
    review.date,
    products.length > 3 ? `${products.length} products` : products.join(", "),
  ].filter(Boolean).join(" · ");
}

function quoteItem(quote, patterns) {
  const { review, text, start, end, marks } = quote;
  const words = element("blockquote", "", quote.opening, marked(text, start, end, marks, patterns), quote.closing);
  const item = element("li", quote.side, inLanguage(words, review.language));
  item.tabIndex = -1;
  const parts = [["h3", review.title, true], ["p", review.text, false]].filter(([, part]) => part.trim());
  if (parts.every(([, part]) => part.trim() === wordsOf(quote))) {
    item.append(element("p", "source", sourceOf(review)));
    return item;
  }
  const whole = parts.map(([tag, part, isTitle]) => element(tag, "", marked(part, 0, part.length, isTitle === quote.inTitle ? marks : [], patterns)));
  item.append(element("details", "", element("summary", "source", sourceOf(review), element("span", "opens", " · ", element("u", "", "whole review"))), ...whole));
  for (const part of whole) inLanguage(part, review.language);
  return item;
}

function csvOf(quotes) {
  const cell = (value) => {
    const text = String(value ?? "");
    const isFormula = typeof value === "string" && /^\s*[-=+@＝＋－＠]/.test(text);
    return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
  };
  const rows = quotes.map((quote) => {
    const { file, row, id, date, rating, title, text } = quote.review;
    return [wordsOf(quote), file, row, id, productsOf(quote.review).join(", "), date, rating, title, text];
  });
  const header = ["quote", "file", "row", "id", "product", "date", "rating", "title", "text"];
  return `\ufeff${[header, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}

class QuoteList {
  quotes = [];

  constructor(root) {
    [this.list, this.status, this.more] = [".quotes", ".showing", ".more"].map((name) => root.querySelector(name));
    this.more.addEventListener("click", () => this.showMore(BATCH)?.focus());
    root.querySelector(".copy").addEventListener("click", () => this.copy());
    root.querySelector(".download").addEventListener("click", () => this.download());
    root.querySelector(".print").addEventListener("click", () => print());
    addEventListener("beforeprint", () => this.list.checkVisibility() && this.showMore(Infinity));
  }

  show(query, picked) {
    const byWords = !LABEL_KEYS.some((key) => query[key] && key !== "question") && Boolean(query.search || !(query.mood || query.question));
    this.patterns = searchPatterns(query.search);
    this.quotes = ordered(picked.filter(({ review }) => hasText(review)).map((one) => quoteOf(one, this.patterns, byWords)));
    const held = this.quotes.length;
    if (pageData().isSample && !query.search) this.status.textContent = `A selection of ${counted(held)}. The table of opinions, from --tables, has every one.`;
    else if (held < picked.length) this.status.textContent = `${number(held)} of the ${counted(picked.length)}. The table of opinions, from --tables, has every one.`;
    else this.status.textContent = held ? `${counted(held)}${byWords ? "" : ", clearest first"}.` : "No reviews.";
    this.list.replaceChildren();
    this.showMore(BATCH);
  }

  // Returns the first new item.
  showMore(count) {
    const shown = this.list.children.length;
    for (const quote of this.quotes.slice(shown, shown + count)) this.list.append(quoteItem(quote, this.patterns));
    this.more.hidden = this.list.children.length === this.quotes.length;
    return this.list.children[shown];
  }

  async copy() {
    const lines = this.quotes.map((quote) => `“${wordsOf(quote)}” (${sourceOf(quote.review)})`.replace(/\s+/g, " "));
    try {
      await navigator.clipboard.writeText(lines.join("\n"));
      this.status.textContent = `Copied the quotes of ${counted(lines.length)}.`;
    } catch {
      this.status.textContent = "This browser does not let the page copy. Download the quotes instead.";
    }
  }

  download() {
    const href = URL.createObjectURL(new Blob([csvOf(this.quotes)], { type: "text/csv" }));
    Object.assign(element("a"), { href, download: "quotes.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
