/** A caller's attribute values, on their way into WebAssembly. */

/** The names that an object has through getters and prototypes, as well as its own. */
function everyName(object: object | null): string[] {
  return object ? [...Object.getOwnPropertyNames(object), ...everyName(Object.getPrototypeOf(object))] : [];
}

/**
 * A plain copy of the values. A flag that is left out is false, so one that a class or an ORM keeps behind a getter
 * must be read too. With a schema only its fields are looked for there, since such an object has much else.
 */
export function valuesArgument(values: unknown, schema: object | undefined): unknown {
  if (Object.prototype.toString.call(values) !== "[object Object]") return values;
  const object = values as Record<string, unknown>;
  const isListed = (name: string): boolean => Object.prototype.propertyIsEnumerable.call(object, name);
  // What every object inherits is nobody's attribute, even if something has polluted it.
  const unlisted = (schema ? Object.keys(schema) : everyName(object))
    .filter((name) => !isListed(name) && !(name in Object.prototype))
    .map((name) => [name, object[name]])
    .filter(([, value]) => value !== undefined && (schema || typeof value !== "function"));
  return unlisted.length ? { ...object, ...Object.fromEntries(unlisted) } : object;
}
