// Every control writes the address, and `render` makes the page show what the address says.

const SIDES = { negative: "Complaints", positive: "Praise" };
const MOODS = {
  negative: "Only complaints", mixed: "Complaints and praise", positive: "Only praise",
  neutral: "Neutral", silent: "No opinion found", any: "With opinions",
};
const FILTER_INPUTS = { search: "search", stars: "rating", from: "from", to: "to" };
const LISTED_PHRASES = 12;
const TYPING_PAUSE = 200; // milliseconds

const dialog = byId("evidence");
const openQuotes = new QuoteList(dialog);
const firstParts = new Map([...document.querySelectorAll("[data-part]")].map((part) => [part, [...part.childNodes]]));
const rendered = {}; // what each region of the page last showed
let state;

function go(changes, options) {
  writeAddress({ ...state, ...changes }, options);
  render();
}

const changePage = (changes, options) => go({ page: { ...state.page, ...changes }, quotes: null }, options);

function hasChanged(region, value) {
  const before = rendered[region];
  rendered[region] = JSON.stringify(value);
  return rendered[region] !== before;
}

function render() {
  state = readAddress();
  const { page } = state;
  const kinds = [...byId("kinds").children];
  const kind = kinds.some((button) => button.value === page.view) ? page.view : "problem";
  for (const button of kinds) button.ariaPressed = button.value === kind;
  const scopes = [...byId("scope").options].map((option) => parseQuery(option.value));
  const place = Math.max(0, scopes.findIndex((scope) => scope.product === page.product && scope.question === page.question));
  byId("scope").selectedIndex = place;
  if (hasChanged("parts", [place, kind])) showParts(place, kind);

  const limits = withoutBlanks(Object.fromEntries(Object.keys(FILTER_INPUTS).map((key) => [key, page[key]])));
  const filtered = Object.keys(limits).length > 0;
  const filters = { ...scopes[place], ...limits };
  if (hasChanged("filters", [filters, kind])) {
    for (const [key, id] of Object.entries(FILTER_INPUTS)) {
      if (byId(id) && byId(id).value.trim() !== (limits[key] ?? "")) byId(id).value = limits[key] ?? "";
    }
    document.body.classList.toggle("filtered", filtered);
    byId("matches").hidden = byId("clear").hidden = !filtered;
    if (filtered) showMatches(filters, kind);
  }
  if (hasChanged("section", page.section)) showSection(page.section);
  const query = state.quotes && withoutBlanks({ ...filters, ...state.quotes });
  if (hasChanged("quotes", query)) {
    if (query) showQuotes(query);
    else dialog.close();
  }
}

function showParts(place, kind) {
  for (const [part, first] of firstParts) {
    const variant = (view, by) => byId(`${part.dataset.part}-${view}-${by}`);
    const markup = variant(place, kind) ?? variant(place, "problem") ?? variant(0, kind);
    if (markup) part.innerHTML = markup.textContent; // escaped, as the rest of the page is
    else part.replaceChildren(...first);
  }
}

function showSection(name) {
  [...document.querySelectorAll("section[id]")].find((section) => section.id === name)?.scrollIntoView();
}

function findTopics() {
  const wanted = folded(byId("find").value.trim());
  for (const list of byId("ranking").querySelectorAll("[data-list]:has([data-nothing])")) {
    const rows = [...list.querySelectorAll("[data-terms]")];
    for (const row of rows) row.hidden = !folded(row.dataset.terms).includes(wanted);
    list.classList.toggle("searched", wanted !== "");
    list.querySelector("[data-nothing]").hidden = rows.some((row) => !row.hidden);
  }
}

function toggle(className, pressed, changes, ...children) {
  const button = element("button", className, ...children);
  button.ariaPressed = pressed;
  button.addEventListener("click", () => {
    const group = button.parentNode;
    const place = [...group.children].indexOf(button);
    go({ quotes: { ...state.quotes, ...changes } }, { replace: true });
    group.children[place]?.focus();
  });
  return button;
}

function showQuotes(query) {
  const kind = THEME_KINDS.find((key) => query[key]);
  const wording = kind === "topic" ? "phrase" : "statement";
  const anyWords = { ...query, [wording]: "" };
  const picked = kind ? select(anyWords) : [];
  const title = kind ? query[kind].replace(/^\((.)(.*)\)$/, (_, first, rest) => first.toUpperCase() + rest) : MOODS[query.mood] ?? SIDES[query.side] ?? "Reviews";
  byId("evidence-title").replaceChildren(inOwnLanguage(title), element("small", "", describeLimits(query)));
  dialog.className = query.side in SIDES ? query.side : "";
  const terms = kind === "topic" ? tally(picked, "term").slice(0, LISTED_PHRASES).map(([term]) => term) : [];
  byId("terms").textContent = terms.length ? `Includes ${terms.join(", ")}.` : "";

  const exactly = (figure) => (pageData().isSample ? "" : element("small", "", ` ${figure}`));
  const { product, question, stars, from, to, search } = query;
  const sides = kind === "topic" || kind === "category" ? Object.entries(SIDES) : [];
  const total = sides.length && select({ product, question, stars, from, to, search }).length;
  byId("sides").replaceChildren(...sides.map(([side, label]) => toggle(
    side, side === query.side, { side, [wording]: "" },
    label, exactly(`${number(select({ ...anyWords, side }).length)} of ${number(total)}`))));
  const least = kind === "topic" ? 1 : 2; // a whole statement that is made once is only its quote again
  const phrases = tally(picked, wording).filter(([words, count], place) => (place < LISTED_PHRASES && count >= least) || words === query[wording]);
  byId("phrases").replaceChildren(...phrases.map(([words, count]) => toggle(
    "", words === query[wording], { [wording]: words === query[wording] ? "" : words },
    inOwnLanguage(words), exactly(number(count)))));

  openQuotes.show(query, select(query));
  if (!dialog.open) {
    dialog.showModal();
    dialog.scrollTop = 0;
  }
}

// A control's own query, within those of its table column and of the elements around it.
function queryOf(control) {
  const cell = control.closest("td");
  const column = cell?.closest("table").tHead?.rows[0].cells[cell.cellIndex];
  const queries = [control.dataset.quotes, column?.dataset.within];
  for (let node = control; node; node = node.parentElement) queries.push(node.dataset.within);
  return Object.assign({}, ...queries.reverse().map(parseQuery));
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const [control, link] = [target.closest("[data-quotes]"), target.closest("a[href^='#']")];
  if (control) {
    go({ quotes: queryOf(control) });
  } else if (link) {
    event.preventDefault();
    const section = link.getAttribute("href").slice(1);
    changePage({ section, search: "", stars: "", from: "", to: "" });
    showSection(section);
  } else if (target === dialog || target.id === "close") {
    go({ quotes: null });
  } else if (target.id === "clear") {
    changePage({ search: "", stars: "", from: "", to: "" });
    byId("search").focus();
  } else if (target.parentNode?.id === "kinds") {
    changePage({ view: target.value });
  } else if (target.matches("[data-download]")) {
    byId(target.dataset.download).click();
  } else if (target.matches("[data-more]")) {
    const list = target.closest("[data-list]");
    list.classList.add("open");
    list.querySelector(".extra button")?.focus();
  }
});

// Refining what was typed replaces the entry in the history, so that one Back leaves the search.
function applyFilters(changed) {
  const values = Object.entries(FILTER_INPUTS).map(([key, id]) => [key, byId(id)?.value.trim()]);
  const page = { ...state.page, ...Object.fromEntries(values) };
  go({ page }, { replace: changed !== "stars" && Boolean(state.page[changed]) });
}

let typing;
document.addEventListener("input", ({ target }) => {
  const key = Object.keys(FILTER_INPUTS).find((name) => FILTER_INPUTS[name] === target.id);
  if (target.id === "find") findTopics();
  else if (target.id === "scope") changePage({ product: "", question: "", ...parseQuery(target.value) });
  else if (key) {
    clearTimeout(typing);
    if (key === "search") typing = setTimeout(applyFilters, TYPING_PAUSE, key);
    else applyFilters(key);
  }
});
dialog.addEventListener("close", () => !dialog.open && state.quotes && go({ quotes: null }));
addEventListener("hashchange", render);
document.documentElement.classList.add("live");
render();
