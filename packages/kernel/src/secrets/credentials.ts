const CREDENTIAL_NAME =
  /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY|AUTHORIZATION|COOKIE)S?(_|\d|$)|(^|_)(KEY|PASS|PWD|PAT|AUTH|JWT|BEARER|DSN|WEBHOOK)(_|\d|$)/;
/** Names of facts about a credential, and of keys that open nothing. */
const HARMLESS_NAME =
  /_(FILE|PATH|DIR|SOCK|SOCKET|COUNT|LIMIT|LENGTH|SIZE|TTL|EXPIRY|EXPIRES|EXPIRATION|TIMEOUT|NAME|ID|ARN|TYPE|MODE|METHOD|PROVIDER|PREFIX|REGION|HOST|PORT|DOMAIN|ENDPOINT|USER|USERNAME|ENABLED|VERSION)$|(^|_)(PUBLIC|CACHE|SORT|PRIMARY|PARTITION|ISSUE|JIRA|TICKET|PROJECT|OBJECT|S3)_KEY$|(TOKEN|AUTH)_UR[LI]$|^(OLD)?PWD$/;
const PASSWORD_NAME = /PASS(WORD|WD|PHRASE)?$|_PWD$/;
const HARMLESS_VALUE = /^(true|false|none|null|yes|no|on|off|enabled|disabled|required|optional|default)$/i;
const PATH = /^(~|\.{0,2})(\/[\w.@-]+)+\/?$/;
const KNOWN_TOKEN =
  /\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|sk-[\w-]{20,}|[rs]k_live_\w{16,}|xox[abeprs]-[\w-]{10,}|npm_[A-Za-z\d]{30,}|AIza[\w-]{30,}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]+)/g;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/@]{4,})@/g;

function normalise(name: string): string {
  return name.replace(/([a-z])([A-Z])/g, "$1_$2").toUpperCase();
}

export function isCredentialName(name: string): boolean {
  const words = normalise(name);
  return CREDENTIAL_NAME.test(words) && !HARMLESS_NAME.test(words);
}

function isPath(value: string): boolean {
  // One base64 key in 64 starts with a slash too.
  const couldBeBase64 = /^[A-Za-z\d/]{32,}$/.test(value) && /[A-Z].*[A-Z].*[A-Z].*[A-Z]/.test(value);
  return PATH.test(value) && !couldBeBase64;
}

/** The parts of an exported variable's value that look like credentials: all of it, some of it or none. */
export function credentialsIn(name: string, value: string): string[] {
  if (/-----BEGIN [A-Z ]*PRIVATE KEY/.test(value)) return [value];
  if (isCredentialName(name) && !HARMLESS_VALUE.test(value) && !isPath(value)) {
    // Masking a short word or number would blot out ordinary output. Only passwords are ever that short.
    const shortest = PASSWORD_NAME.test(normalise(name)) ? 4 : /^[\d.]+$/.test(value) ? 12 : 6;
    if (value.length >= shortest) return [value];
  }
  return [...value.matchAll(KNOWN_TOKEN), ...value.matchAll(URL_PASSWORD)].flatMap((match) => match[1] ?? []);
}
