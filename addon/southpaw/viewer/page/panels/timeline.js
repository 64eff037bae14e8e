// Chooses, plays and scrubs a clip, and shows its events.

import { byId, element, setOptions } from "./dom.js";

/** Seconds for which an event's name stays in sight. */
const EVENT_SHOWN = 0.4;

export class Timeline {
  #model = null;
  #clips = [];
  #clip = null;
  #time = 0;
  #request = 0;

  /** @param {() => void} onPose Is called after the model's pose has changed. */
  constructor(onPose) {
    this.onPose = onPose;
    byId("clip").addEventListener("change", ({ target }) => {
      this.#choose(this.#clips[target.value] ?? null, 0);
    });
    byId("play").addEventListener("click", () => this.toggle());
    byId("time").addEventListener("input", ({ target }) => this.#scrub(target.valueAsNumber));
    byId("time").addEventListener("keydown", (event) => {
      const frames = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
      if (!frames) return;
      event.preventDefault();
      const { frameRate } = this.#clip;
      this.#scrub((Math.round(this.#time * frameRate) + frames) / frameRate);
    });
  }

  show(model, keep) {
    this.#clips = model.clips;
    this.#model = model;
    byId("timeline").hidden = !this.#clips.length;
    setOptions(byId("clip"), ["Stored pose", ...this.#clips.map((clip) => clip.name)], -1);
    const clip = keep && this.#clips.find(({ name }) => name === this.#clip?.name);
    if (clip) this.#choose(clip, this.#time);
    else this.#showClip(null);
  }

  /** Plays or pauses. In the stored pose, it plays the first clip. */
  toggle() {
    const [first] = this.#clips;
    if (!this.#clip && first) this.#choose(first, 0);
    this.#setPlaying(Boolean(this.#clip) && !this.#request);
  }

  #choose(clip, time) {
    this.#showClip(clip);
    this.#seek(time);
  }

  #showClip(clip) {
    this.#clip = clip;
    if (!clip) this.#setPlaying(false);
    byId("clip").value = this.#clips.indexOf(clip);
    Object.assign(byId("time"), { disabled: !clip, max: clip?.duration ?? 1, value: 0 });
    byId("clock").textContent = byId("event").textContent = "";
    const markers = (clip?.events ?? []).map(({ name, time }) => {
      const label = `${name} at ${time.toFixed(2)} s`;
      const style = { left: `${(100 * time) / (clip.duration || 1)}%` };
      const onclick = () => this.#scrub(time);
      return element("button.marker", { title: label, "aria-label": label, style, onclick });
    });
    byId("markers").replaceChildren(element("div", {}, markers));
  }

  #scrub(time) {
    this.#setPlaying(false);
    this.#seek(time);
  }

  #seek(time) {
    const clip = this.#clip;
    if (clip) {
      const now = (this.#time = Math.min(Math.max(time, 0), clip.duration) || 0);
      const frame = Math.round(clip.firstFrame + now * clip.frameRate);
      const recent = clip.events.filter(
        (event) => now >= event.time && now < event.time + EVENT_SHOWN,
      );
      byId("time").value = now;
      byId("clock").textContent = `${now.toFixed(2)} s · frame ${frame}`;
      byId("event").textContent = recent.map((event) => event.name).join(", ");
    }
    this.#model.sample(clip?.name ?? null, this.#time);
    this.onPose();
  }

  #setPlaying(playing) {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    byId("play").setAttribute("aria-label", playing ? "Pause" : "Play");
    let last = performance.now();
    const advance = () => {
      const now = performance.now();
      const step = ((now - last) / 1000) * byId("speed").value;
      last = now;
      this.#seek((this.#time + step) % this.#clip.duration);
      this.#request = requestAnimationFrame(advance);
    };
    if (playing) this.#request = requestAnimationFrame(advance);
  }
}
