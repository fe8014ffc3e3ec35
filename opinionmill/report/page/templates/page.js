"use strict";
// The figures are all in the page already. This swaps products, filters lists and shows quotes.
// Quotes only ever enter the page as text nodes.

const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const counted = (count) => `${number(count)} review${count === 1 ? "" : "s"}`;
const SIDES = { negative: "Complaints", positive: "Praise" };
const BATCH = 20;

let loaded;
let query; // topic and side, and any of product, phrase, stars, from and to
let waiting = [];

function data() {
  if (!loaded) {
    loaded = JSON.parse(byId("data").textContent);
    loaded.quotes = new Map(loaded.quotes);
    loaded.reviews = loaded.reviews.map(([file, row, id, product, date, rating, title, text]) => (
      { file, row, id, product, date, rating, title, text }));
  }
  return loaded;
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function toggle(key, value, pressed, ...children) {
  const button = element("button", key === "side" ? value : "", ...children);
  button.setAttribute("aria-pressed", pressed);
  button.addEventListener("click", () => {
    const group = button.parentNode;
    const place = [...group.children].indexOf(button);
    show({ ...query, phrase: undefined, [key]: key === "phrase" && pressed ? undefined : value });
    group.children[place].focus();
  });
  return button;
}

// The product filter and the topic finder

const wholeParts = new Map();

function showProduct() {
  const chosen = byId("product").value;
  for (const part of document.querySelectorAll("[data-part]")) {
    if (!wholeParts.has(part)) wholeParts.set(part, [...part.childNodes]);
    const markup = byId(`${part.dataset.part}-${chosen}`);
    if (markup) part.innerHTML = markup.textContent; // escaped, as the rest of the page is
    else part.replaceChildren(...wholeParts.get(part));
  }
  findTopics();
}

function findTopics() {
  const wanted = byId("find").value.trim().toLowerCase();
  for (const list of byId("topics").querySelectorAll("[data-list]")) {
    const rows = [...list.querySelectorAll("[data-terms]")];
    for (const row of rows) row.hidden = !row.dataset.terms.toLowerCase().includes(wanted);
    list.classList.toggle("searched", wanted !== "");
    list.querySelector("[data-nothing]").hidden = rows.some((row) => !row.hidden);
  }
}

// The quotes behind a count

function matches([place, side, phrase]) {
  const review = data().reviews[place];
  return side === query.side
    && (!query.product || review.product === query.product)
    && (!query.phrase || phrase === query.phrase)
    && (query.stars === undefined || (review.rating !== null && review.rating >= query.stars))
    && (!query.from || (review.date >= query.from && review.date <= query.to));
}

function show(wanted) {
  query = wanted;
  const view = data().views.find((view) => view.product === (query.product ?? null));
  const topic = view?.topics.find((topic) => topic.name === query.topic);
  // Python counted each topic and phrase, but not within some stars or dates, nor for every product.
  const counts = query.stars === undefined && !query.from ? topic : undefined;
  const phrases = counts?.[query.side].phrases ?? [];
  const limits = [
    query.product,
    query.stars !== undefined && `rated ${query.stars} or more`,
    query.from && `${query.from} to ${query.to}`,
  ].filter(Boolean);
  byId("evidence").className = query.side;
  byId("evidence-title").replaceChildren(query.topic, element("small", "", limits.join(" · ")));
  const terms = (topic?.terms ?? []).map(([term]) => term).join(", ");
  byId("terms").textContent = terms && `Includes ${terms}${topic.moreTerms ? `, and ${number(topic.moreTerms)} more` : ""}.`;
  byId("sides").replaceChildren(...Object.entries(SIDES).map(([side, label]) => toggle(
    "side", side, side === query.side, label, element("small", "", counts ? ` ${number(counts[side].count)} of ${number(view.reviews)}` : ""))));
  byId("phrases").replaceChildren(...phrases.map(([words, count]) => toggle(
    "phrase", words, words === query.phrase, words, element("small", "", ` ${number(count)}`))));

  const seen = new Set();
  waiting = (data().quotes.get(query.topic) ?? []).filter((quote) => matches(quote) && !seen.has(quote[0]) && seen.add(quote[0]));
  const total = query.phrase ? phrases.find(([words]) => words === query.phrase)[1] : counts?.[query.side].count;
  byId("showing").textContent = describe(waiting.length, total);
  byId("quotes").replaceChildren();
  showMore();
}

function describe(held, total) {
  const rest = "The table of opinions, from --tables, has every one.";
  if (held === total || (total === undefined && data().complete)) return held ? `${counted(held)}, clearest first.` : "No reviews.";
  return total === undefined ? `A sample of ${counted(held)}. ${rest}` : `${number(held)} of the ${counted(total)}. ${rest}`;
}

function showMore() {
  byId("quotes").append(...waiting.splice(0, BATCH).map(quoteItem));
  byId("more").hidden = !waiting.length;
}

function quoteItem([place, , , pieces]) {
  const review = data().reviews[place];
  const marked = () => pieces.map(([text, kind]) => (kind ? element(kind === "a" ? "b" : "mark", "", text) : text));
  const sentence = pieces.map(([text]) => text).join("");
  const facts = [
    `${review.file ? `${review.file}, ` : ""}row ${review.row}`,
    review.id && `id ${review.id}`,
    review.rating !== null && `${review.rating} ★`,
    review.date,
    data().views.length > 1 && review.product,
  ].filter(Boolean).join(" · ");
  const item = element("li", "", element("blockquote", "", ...marked()));
  const parts = [["h3", review.title], ["p", review.text]].filter(([, text]) => text);
  if (parts.every(([, text]) => text.trim() === sentence.trim())) {
    item.append(element("p", "source", facts));
    return item;
  }
  const whole = parts.map(([tag, text]) => {
    const at = text.indexOf(sentence);
    return element(tag, "", ...(at < 0 ? [text] : [text.slice(0, at), ...marked(), text.slice(at + sentence.length)]));
  });
  item.append(element("details", "", element("summary", "source", facts, " · ", element("u", "", "whole review")), ...whole));
  return item;
}

document.documentElement.classList.add("live");
byId("product")?.addEventListener("change", showProduct);
byId("find").addEventListener("input", findTopics);
byId("more").addEventListener("click", showMore);
document.addEventListener("click", ({ target }) => {
  const dialog = byId("evidence");
  const opener = target.closest("[data-evidence]");
  if (opener) {
    const chosen = opener.closest("[data-part]") && data().views[byId("product")?.value ?? 0].product;
    show({ product: chosen ?? undefined, ...JSON.parse(opener.dataset.evidence) });
    dialog.showModal();
    dialog.scrollTop = 0;
  } else if (target === dialog || target.id === "close") {
    dialog.close();
  } else if (target.matches("[data-more]")) {
    const list = target.closest("[data-list]");
    list.classList.add("open");
    list.querySelector(".extra button")?.focus();
  }
});
