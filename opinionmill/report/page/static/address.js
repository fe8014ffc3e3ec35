// The address holds the view: `page` is what the page shows, and `quotes` is the query of the open quotes.
// #view=topic&product=Beta&search=strap&quotes=open&q.topic=strap&q.side=negative

const QUOTE_PREFIX = "q.";
const parseQuery = (text) => Object.fromEntries(new URLSearchParams(text));
const withoutBlanks = (query) => Object.fromEntries(Object.entries(query).filter(([, value]) => value));

function readAddress() {
  const hash = location.hash.slice(1);
  const { quotes, ...entries } = /^\w+$/.test(hash) ? { section: hash } : parseQuery(hash);
  const state = { page: {}, quotes: quotes ? {} : null };
  for (const [key, value] of Object.entries(entries)) {
    if (!key.startsWith(QUOTE_PREFIX)) state.page[key] = value;
    else if (quotes) state.quotes[key.slice(QUOTE_PREFIX.length)] = value;
  }
  return state;
}

function writeAddress({ page, quotes }, { replace = false } = {}) {
  const entries = Object.entries(withoutBlanks(page));
  if (quotes) entries.push(["quotes", "open"], ...Object.entries(quotes).map(([key, value]) => [QUOTE_PREFIX + key, value]));
  // An empty fragment would scroll to the top.
  const hash = `#${new URLSearchParams(entries.length ? entries : { view: "problem" })}`;
  if (replace) location.replace(location.href.split("#")[0] + hash);
  else location.hash = hash;
}
