// What the page shows in place of its figures while a search, a rating or a date narrows it.

const RANKED = 10;
const percent = (count, total) => `${(100 * count / total).toFixed(count / total < 0.0995 ? 1 : 0)}%`;

function opener(className, query, ...children) {
  const button = element("button", className, ...children);
  button.dataset.quotes = new URLSearchParams(query);
  return button;
}

// Counts are exact, but for those of a large file's ratings and dates, which are estimated from its sample.
function counter(filters) {
  const { isSample, drawn, total } = pageData();
  if (!isSample || filters.search) return { pick: select, spell: number };
  return {
    pick: (query) => select(query).filter(({ review }) => review.drawn),
    spell: (count) => `≈${number(Math.round(Number((count * total / drawn).toPrecision(2))))}`,
  };
}

function rankingCard(title, kind, side, filters, total) {
  const { pick, spell } = counter(filters);
  const counts = tally(pick({ ...filters, side }), kind).filter(([theme]) => isSpecific(theme));
  const list = element("ol", "ranking", ...counts.map(([theme, count], place) => {
    const query = { [kind]: theme, side };
    const bar = element("span", `filled ${side}`);
    bar.style.width = `${100 * count / counts[0][1]}%`;
    const figure = opener("count figure", query, element("b", "", spell(count)), " ", element("span", "", percent(count, total)));
    return element("li", place < RANKED ? "" : "extra", element("span", "name", opener("link", query, inOwnLanguage(theme))), bar, figure);
  }).slice(0, 5 * RANKED));
  list.ariaLabel = title;
  const card = element("div", "card", element("h3", `key ${side}`, title), counts.length ? list : element("p", "note", "None."));
  card.dataset.list = "";
  if (list.children.length > RANKED) {
    card.append(element("button", "plain scripted", `Show ${list.children.length - RANKED} more`));
    card.lastChild.dataset.more = "";
  }
  return card;
}

const matchingQuotes = new QuoteList(byId("matches"));

function showMatches(filters, kind) {
  const section = byId("matches");
  const { isSample, drawn } = pageData();
  const { pick, spell } = counter(filters);
  const picked = pick(filters);
  const among = select({ product: filters.product, question: filters.question });
  const searched = among.filter(({ review }) => hasText(review)).length;
  const notes = isSample ? [] : [`Out of ${number(among.length)}.`];
  if (filters.search && (isSample || searched < among.length)) notes.push(`The page holds the text of ${counted(searched)}, and only those were searched.`);
  else if (isSample) notes.push(`These figures are estimated from a random sample of ${counted(drawn)}. Those of the unfiltered page are exact.`);
  section.querySelector("h2").textContent = `${spell(picked.length)} review${spell(picked.length) === "1" ? "" : "s"}: ${describeLimits(filters)}`;
  section.querySelector(".note").textContent = notes.join(" ");
  section.querySelector(".pair").replaceChildren(...(picked.length ? [
    rankingCard(kind === "problem" ? "Their problems" : "They complain about", kind, "negative", filters, picked.length),
    rankingCard("They praise", kind === "problem" ? "topic" : kind, "positive", filters, picked.length),
  ] : []));
  matchingQuotes.show(filters, select(filters));
}
