// What the page shows in place of its figures while a search, a rating or a date narrows it.

const RANKED = 10;
const percent = (count, total) => `${(100 * count / total).toFixed(count / total < 0.0995 ? 1 : 0)}%`;

function opener(className, query, ...children) {
  const button = element("button", className, ...children);
  button.dataset.quotes = new URLSearchParams(query);
  return button;
}

function rankingCard(title, kind, side, filters, total) {
  const counts = tally(select({ ...filters, side }), kind).filter(([theme]) => isSpecific(theme));
  const list = element("ol", "ranking", ...counts.map(([theme, count], place) => {
    const query = { [kind]: theme, side };
    const bar = element("span", `filled ${side}`);
    bar.style.width = `${100 * count / counts[0][1]}%`;
    const figure = opener("count figure", query, element("b", "", number(count)), " ", element("span", "", percent(count, total)));
    return element("li", place < RANKED ? "" : "extra", element("span", "name", opener("link", query, theme)), bar, figure);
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
  const picked = select(filters);
  const among = select({ product: filters.product, question: filters.question });
  const searched = among.filter(({ review }) => hasText(review)).length;
  const partial = filters.search && searched < among.length ? ` The page holds the text of ${number(searched)} of them, and only those were searched.` : "";
  section.querySelector("h2").textContent = `${counted(picked.length)}: ${describeLimits(filters)}`;
  section.querySelector(".note").textContent = `Out of ${number(among.length)}.${partial}`;
  section.querySelector(".pair").replaceChildren(...(picked.length ? [
    rankingCard(kind === "problem" ? "Their problems" : "They complain about", kind, "negative", filters, picked.length),
    rankingCard("They praise", kind === "problem" ? "topic" : kind, "positive", filters, picked.length),
  ] : []));
  matchingQuotes.show(filters, picked);
}
