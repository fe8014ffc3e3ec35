// The reviews that evidence.py packs, and which of them a query picks.
// A query may have: product, question, stars ("2..4", either end open), from, to, search, mood, and any of LABEL_KEYS.

const LABEL_KEYS = ["side", "problem", "request", "topic", "category", "question", "term", "phrase", "statement"];
const THEME_KINDS = ["problem", "request", "topic", "category"];
const isSpecific = (theme) => !["", "overall", "(general verdicts)", "(leaving)", "(requests)", "(left over)", "(ignore)"].includes(theme);

let loaded;

// Of a large file, the page has the labels of a random sample, the `drawn` reviews, and the text of a selection.
function pageData() {
  if (!loaded) {
    const data = JSON.parse(byId("data").textContent);
    const labels = data.labels.map((values) => Object.fromEntries(LABEL_KEYS.map((key, place) => [key, values[place]])));
    const listings = data.listings.map((pairs) => new Map(pairs));
    const reviews = data.reviews.map(([listing, date, rating, said, questions, drawn, file, row, id, title, text, language, spans]) => ({
      products: listings[listing], // each with the rating given there
      labels: said.map((place) => labels[place]),
      questions: questions.map((place) => data.questions[place]),
      date, rating, drawn, file, row, id, title, text, language, spans,
    }));
    const drawn = reviews.filter((review) => review.drawn).length;
    loaded = { reviews, drawn, total: data.total, isSample: drawn < data.total, languages: new Map(data.languages) };
  }
  return loaded;
}

const hasText = (review) => review.text !== undefined;
const inLanguage = (node, language) => Object.assign(node, language && { lang: language });
const inOwnLanguage = (words) => inLanguage(element("span", "", words), pageData().languages.get(words));

function moodOf(labels) {
  const has = (side) => labels.some((label) => label.side === side);
  if (has("negative")) return has("positive") ? "mixed" : "negative";
  if (has("positive")) return "positive";
  return labels.length ? "neutral" : "silent";
}

// Each review that the query picks, with the places of its labels that fit.
function select(query) {
  const [low, high] = (query.stars ?? "").split("..");
  const patterns = searchPatterns(query.search);
  const keys = LABEL_KEYS.filter((key) => query[key]);
  const needsLabel = keys.some((key) => key !== "question");
  const picked = [];
  for (const review of pageData().reviews) {
    if (query.product && !review.products.has(query.product)) continue;
    if (query.question && !review.questions.includes(query.question)) continue;
    const rating = query.product ? review.products.get(query.product) : review.rating;
    if (query.stars && (rating === null || (low && rating < low) || (high && rating > high))) continue;
    if ((query.from || query.to) && (!review.date || review.date < query.from || review.date > query.to)) continue;
    if (!patterns.every((pattern) => hasText(review) && (pattern.test(review.text) || pattern.test(review.title)))) continue;
    const places = [...review.labels.keys()].filter((place) => keys.every((key) => review.labels[place][key] === query[key]));
    const labels = places.map((place) => review.labels[place]);
    if (needsLabel && !labels.length) continue;
    if (query.mood && (query.mood === "any" ? !labels.length : moodOf(labels) !== query.mood)) continue;
    picked.push({ review, places, labels });
  }
  return picked;
}

// The values of one key, each with its number of reviews, commonest first.
function tally(picked, key) {
  const counts = new Map();
  for (const { labels } of picked) {
    for (const value of new Set(labels.map((label) => label[key]))) {
      if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
  }
  return [...counts].sort((one, other) => other[1] - one[1]);
}

function describeLimits(query) {
  const [low, high] = (query.stars ?? "").split("..");
  const rated = low && high ? (low === high ? low : `${low} to ${high}`) : (low && `${low} or more`) || (high && `${high} or less`);
  return [
    query.product,
    query.question,
    query.term && `the term ${query.term}`,
    query.search && `with “${query.search}”`,
    query.stars && (rated ? `rated ${rated}` : "with a rating"),
    query.from && query.to ? `${query.from} to ${query.to}` : (query.from && `from ${query.from}`) || (query.to && `up to ${query.to}`),
  ].filter(Boolean).join(" · ");
}
