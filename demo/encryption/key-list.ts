/** The list of keys: the clinic's staff, who come and go, and the partner's analyst. */

import { byId, fill, h } from "../ui/dom.js";
import { notify } from "../ui/notice.js";
import { ANALYST, type Employee, FIRST_STAFF, FLAGS, MAX_STAFF } from "./clinic.js";
import { KeyView } from "./key-view.js";
import { recallStaff, rememberStaff } from "./memory.js";

export class KeyList {
  readonly #onTry: (view: KeyView) => void;
  readonly #onChange: () => void;
  readonly #analyst: KeyView = new KeyView(ANALYST, { onTry: () => this.#onTry(this.#analyst) });
  #staffViews: KeyView[] = [];

  constructor(onTry: (view: KeyView) => void, onChange: () => void) {
    this.#onTry = onTry;
    this.#onChange = onChange;
    byId("keys").append(this.#analyst.element);
    this.#show(recallStaff() ?? FIRST_STAFF);

    const form = byId<HTMLFormElement>("holder");
    const boxes = FLAGS.map((name) =>
      h("label.check", {}, h("input", { type: "checkbox", name }), h("code", {}, name)),
    );
    fill(byId("flags"), ...boxes);
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#hire(new FormData(form));
    };
  }

  get views(): KeyView[] {
    return [...this.#staffViews, this.#analyst];
  }

  get staff(): Employee[] {
    return this.#staffViews.map(({ holder }) => holder);
  }

  #hire(data: FormData): void {
    const name = String(data.get("name")).trim();
    const flags = Object.fromEntries(FLAGS.map((flag) => [flag, data.has(flag)]));
    this.#change((staff) => {
      if (staff.length >= MAX_STAFF) {
        notify(byId("holder-status"), "bad", `This clinic has room for ${MAX_STAFF} people. Start again to make more.`);
        return staff;
      }
      notify(byId("holder-status"), "good", `${name} is in the list above.`);
      return [
        ...staff,
        { name, values: { ...flags, clearance: Number(data.get("clearance")), staff: staff.length + 1 } },
      ];
    });
  }

  /** Starts from what is stored, so that a key made in another tab is not lost. */
  #change(update: (staff: Employee[]) => Employee[]): void {
    const staff = update(recallStaff() ?? this.staff);
    rememberStaff(staff);
    this.#show(staff);
    this.#onChange();
  }

  #show(staff: readonly Employee[]): void {
    const identity = ({ name, values }: Employee): string => JSON.stringify([name, values]);
    const before = this.#staffViews;
    this.#staffViews = staff.map((holder) => {
      const view = before.find((each) => identity(each.holder) === identity(holder)) ?? this.#viewOf(holder);
      view.holder = holder;
      return view;
    });
    for (const view of before) if (!this.#staffViews.includes(view)) view.element.remove();
  }

  #viewOf(holder: Employee): KeyView {
    const isHolder = ({ values }: Employee): boolean => values.staff === holder.values.staff;
    const view: KeyView = new KeyView(holder, {
      onTry: () => this.#onTry(view),
      onLeave: (hasLeft) =>
        this.#change((staff) => staff.map((each) => (isHolder(each) ? { ...each, hasLeft } : each))),
    });
    this.#analyst.element.before(view.element);
    return view;
  }
}
