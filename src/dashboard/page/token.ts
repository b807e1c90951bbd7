const KEY = 'ratchet-token';

/** Storage belongs to one origin, port included. It lets a link with no token open in this browser. */
export function storedToken(): string {
  return localStorage.getItem(KEY) ?? '';
}

/** Takes the printed URL, or its token alone. */
export function keepToken(text: string): void {
  localStorage.setItem(KEY, /[\da-f]{32,}/.exec(text)?.[0] ?? '');
}

/** The address bar is copied and shared, so the token leaves it at once. */
export function takeTokenFromAddress(): void {
  const token = new URLSearchParams(location.search).get('token');
  if (token === null) return;
  keepToken(token);
  history.replaceState(null, '', location.pathname + location.hash);
}
