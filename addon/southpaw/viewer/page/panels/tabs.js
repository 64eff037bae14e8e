// The tabs beside the picture. In a narrow window, the tree is one of them.

import { byId } from "./dom.js";

export class Tabs {
  constructor(list, onChange) {
    this.tabs = [...list.children];
    this.onChange = onChange;
    for (const tab of this.tabs) tab.addEventListener("click", () => this.open(tab.id));
    list.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const shown = this.tabs.filter((tab) => tab.offsetParent);
      const next = shown.at((shown.indexOf(event.target) + step) % shown.length);
      this.open(next.id);
      next.focus();
    });
    new ResizeObserver(() => {
      if (this.current === "tab-tree" && !byId("tab-tree").offsetParent) this.open("tab-node");
    }).observe(list);
  }

  open(id) {
    this.current = document.body.dataset.tab = id;
    for (const tab of this.tabs) {
      const chosen = tab.id === id;
      tab.setAttribute("aria-selected", chosen);
      tab.tabIndex = chosen ? 0 : -1;
      if (tab.id !== "tab-tree") byId(tab.getAttribute("aria-controls")).hidden = !chosen;
    }
    this.onChange();
  }
}
