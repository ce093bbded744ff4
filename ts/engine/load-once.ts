/** Gives every call for one key the same promise. A failure is forgotten, so that a later call tries again. */
export function loadOnce<Key, Value>(
  loads: Map<Key, Promise<Value>>,
  key: Key,
  load: (key: Key) => Promise<Value>,
): Promise<Value> {
  let loading = loads.get(key);
  if (!loading) {
    loading = load(key);
    loads.set(key, loading);
    loading.catch(() => loads.delete(key));
  }
  return loading;
}
