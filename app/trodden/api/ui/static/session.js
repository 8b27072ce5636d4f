// What the browser holds. A typed key lasts as long as the tab. A link's session, which the server ends after
// twelve hours or when it stops, is shared between tabs, because the link cannot be used again.

const KEY = "trodden.key";
const USER = "trodden.user";

export const session = {
  /** What GET /v1/me said. */
  me: null,

  get key() {
    return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
  },
  get user() {
    return sessionStorage.getItem(USER);
  },

  can(scope) {
    return this.me.key.scopes.includes(scope);
  },
  begin(key, { shared = false } = {}) {
    sessionStorage.removeItem(KEY);
    this.actAs(null);
    (shared ? localStorage : sessionStorage).setItem(KEY, key);
  },
  actAs(user) {
    if (user) sessionStorage.setItem(USER, user);
    else sessionStorage.removeItem(USER);
    this.me = null;
  },
  end() {
    (sessionStorage.getItem(KEY) ? sessionStorage : localStorage).removeItem(KEY);
    this.actAs(null);
  },
};
