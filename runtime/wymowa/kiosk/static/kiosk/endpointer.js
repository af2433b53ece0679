// Where an answer begins and ends. A sound that is cut off would be reported as left out, so
// every choice here leans toward keeping more.

import { FRAME } from "./levels.js";

const frames = (seconds) => Math.round(seconds / FRAME);

const LOUD = 12; // dB over the noise: enough to start an answer
const FAINT = [9, 5]; // dB over the noise, by band: enough to be a part of one
const RANGE = 40; // dB under the answer's peak: anything fainter is the room
const SHORTEST = frames(0.12); // of loud frames: a tap on the table has fewer
const MARGIN = frames(0.6); // kept on each side of the faintest sound
const HESITATION = frames(1.4); // a shorter pause does not end the answer
const RUSTLE = frames(3); // faint sound that goes on for longer is not speech
const SETTLE = frames(0.2); // of quiet, before an answer may start

const over = (db, noise) => db.some((level, at) => level > noise[at] + LOUD);
const isLoud = ({ db, noise }) => over(db, noise);

export class Endpointer {
  /** `waiting` for quiet, `listening`, then `hearing` an answer. */
  state = "waiting";
  #longest;
  #kept = [];
  #loud = 0;
  #noise;
  #peak;
  #onset;

  constructor(longestSeconds) {
    this.#longest = frames(longestSeconds);
  }

  /** Takes the next frame. Returns the answer's frames once it is over. */
  push(frame) {
    this.#kept.push(frame);
    if (this.state === "waiting") return this.#settle(frame);
    if (this.state === "listening") return this.#watch(frame);
    return this.#follow(frame);
  }

  // Speech that was under way when listening began has lost its start. All of it is passed over.
  #settle(frame) {
    if (isLoud(frame)) {
      this.#loud += 1;
      this.#kept = [];
    }
    const needed = this.#loud < SHORTEST ? SETTLE : HESITATION;
    if (this.#kept.length >= needed) this.state = "listening";
  }

  #watch(frame) {
    if (this.#kept.length > MARGIN + 2 * HESITATION) this.#kept.shift();
    if (this.#kept.slice(-3 * SHORTEST).filter(isLoud).length < SHORTEST) return;
    this.state = "hearing";
    this.#noise = frame.noise; // held, since a long answer would pass for the room
    this.#peak = frame.db;
    this.#onset = this.#kept.length - 1;
  }

  #follow(frame) {
    this.#peak = this.#peak.map((peak, at) => Math.max(peak, frame.db[at]));
    const last = this.#kept.findLastIndex((each) => this.#sounds(each));
    const lastLoud = this.#kept.findLastIndex(({ db }) => over(db, this.#noise));
    if (this.#kept.length - last > HESITATION || this.#kept.length - lastLoud > RUSTLE) {
      return this.#kept.slice(Math.max(this.#first() - MARGIN, 0), last + 1 + MARGIN);
    }
    if (this.#kept.length >= this.#longest) {
      // Cutting it here could cut a word, so none of it is used.
      this.state = "waiting";
      this.#loud = SHORTEST;
      this.#kept = [];
    }
  }

  #sounds({ db }) {
    const least = (at) => Math.max(this.#noise[at] + FAINT[at], this.#peak[at] - RANGE);
    return db.some((level, at) => level > least(at));
  }

  /** Back from the onset, across every pause that could be a hesitation. */
  #first() {
    let first = this.#onset;
    for (let at = first; at >= 0 && first - at <= HESITATION; at--) {
      if (this.#sounds(this.#kept[at])) first = at;
    }
    return first;
  }
}
