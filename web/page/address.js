// The fragment of the page's address, which says what shows.

/**
 * @typedef {object} Address
 * @property {string} [session] The open session's name, or its id as `@12`.
 * @property {string} [line] The line of its history to show.
 * @property {string} [find] The text that is searched for: in that session, or without one in all.
 * @property {string} [regex] Present if `find` is a regular expression.
 * @property {string} [token]
 */

/** @returns {Address} */
export const readAddress = () =>
  // A token may hold a plus sign, which a query would read as a space.
  Object.fromEntries(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")));

/** @param {Address} address */
export function formatAddress(address) {
  const fields = Object.entries(address).filter(([, value]) => value !== undefined);
  return `#${fields.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&")}`;
}

/** @param {string} nameOrId */
export const linkTo = (nameOrId) => formatAddress({ session: nameOrId });

/**
 * Goes to a fragment at once. The browser's own event comes later, when the next key may already have
 * gone to the session that was left.
 * @param {string} fragment
 */
export function goTo(fragment) {
  if (fragment !== location.hash) history.pushState(null, "", fragment);
  dispatchEvent(new Event("hashchange"));
}
