/** Returns what a map holds for a key, after making it if this is the first time. */
export function remember(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}
