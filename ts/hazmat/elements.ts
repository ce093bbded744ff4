/**
 * Objects that stand for a scalar or an element of a group. Each carries its own value, so there is nothing to free
 * and nothing that a new instance could have lost. WebAssembly trusts those values, so no caller may read or set one.
 */

import { invalidArgument } from "../engine/errors.js";
import type { CurveName } from "../engine/modules.js";
import { tooManyArguments } from "./arguments.js";

/** The elements of one group on one curve. */
export interface Elements<Element> {
  /** A new element. It keeps `value`, which nothing else may hold. */
  wrap(value: Uint8Array): Element;
  /** The value of an element that `wrap` made. Anything else is refused. */
  unwrap(element: unknown): Uint8Array;
}

type Methods<Element> = {
  [Name in Exclude<keyof Element, "curve" | "group">]: Element[Name] extends (...given: infer Given) => infer Result
    ? (own: Uint8Array, ...given: Given) => Result
    : never;
};

/** Each of `methods` is given its element's value first. `advice` is for a caller who passes something else. */
export function defineElements<Element extends { readonly curve: CurveName; readonly group: string }>(
  { curve, group }: Pick<Element, "curve" | "group">,
  advice: string,
  methods: Methods<Element>,
): Elements<Element> {
  const values = new WeakMap<object, Uint8Array>();

  function unwrap(element: unknown): Uint8Array {
    const value = values.get(element as object);
    if (value) return value;
    throw invalidArgument(`An argument should be an element of ${group} on ${curve}. ${advice}`);
  }

  const prototype: Record<string, unknown> = {};
  for (const [name, method] of Object.entries<(own: Uint8Array, ...given: never[]) => unknown>(methods)) {
    prototype[name] = function (this: unknown, ...given: never[]): unknown {
      // Otherwise `a.add(b, c)` would quietly leave c out.
      if (given.length >= method.length) throw tooManyArguments(name);
      return method(unwrap(this), ...given);
    };
  }
  Object.freeze(prototype);

  return {
    unwrap,
    wrap(value) {
      const element = Object.freeze(Object.assign(Object.create(prototype), { curve, group }));
      values.set(element, value);
      return element;
    },
  };
}
