// Deal numbers. They are kept as text, since they outgrow JavaScript's numbers.

const LAST_DEAL = 10n ** 20n;
const LAST_MS_DEAL = 32_000; // beyond it, PySolFC's "ms" deals differ from its plain ones
const RANDOM_DEALS = 999_999;

export const GRADES = ["easy", "medium", "hard"]; // of deals that are proved winnable
export const WHAT_A_DEAL_IS = "A deal is a whole number from 1 to 10²⁰, or ms1 to ms32000.";

export const isDeal = (text) => typeof text === "string" && /^[1-9]\d{0,20}$/.test(text) && BigInt(text) <= LAST_DEAL;
export const randomDeal = () => String(1 + Math.floor(Math.random() * RANDOM_DEALS));
export const followingDeal = (deal) => (deal && BigInt(deal) < LAST_DEAL ? String(BigInt(deal) + 1n) : randomDeal());
export const linkTo = (deal) => `${location.origin}/?deal=${deal}`;

/** Reads a number as typed, or as PySolFC shows it: "#ms580", "#987654". Gives null if it names no deal. */
export function parseDeal(text) {
  const [, ms, deal] = text.replace(/[\s,]/g, "").match(/^#?(ms)?0*(\d+)$/i) ?? [];
  return isDeal(deal) && !(ms && Number(deal) > LAST_MS_DEAL) ? deal : null;
}

/** What the page's address gives as a deal, or null. An unescaped "#" puts the number in the fragment. */
export function linkedText() {
  const query = new URLSearchParams(location.search).get("deal");
  const fragment = new URLSearchParams(`deal=${location.hash}`).get("deal");
  return query?.trim() || fragment || query;
}
