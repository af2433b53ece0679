// Samples to frames, each with its level over the room's noise.
//
// There are two bands. A quiet sibilant adds almost nothing to the whole signal's level, but
// stands well clear of the noise above 3 kHz.

export const FRAME = 0.02; // seconds
const CUTOFFS = [150, 3000]; // Hz
const QUIETEST = -85; // dB of full scale, so that digital silence has a level
const MEMORY = 6 / FRAME;
const NOISE_SHARE = 0.2; // of the frames remembered, the quietest are the room

/** A second-order Butterworth high-pass, as a function from a frame to its level in dB. */
function band(cutoff, rate) {
  const k = Math.tan((Math.PI * cutoff) / rate);
  const gain = 1 / (1 + Math.SQRT2 * k + k * k);
  const a1 = 2 * (k * k - 1) * gain;
  const a2 = (1 - Math.SQRT2 * k + k * k) * gain;
  let [z1, z2] = [0, 0];
  return (samples) => {
    let energy = 0;
    for (const x of samples) {
      const y = gain * x + z1;
      z1 = z2 - 2 * gain * x - a1 * y;
      z2 = gain * x - a2 * y;
      energy += y * y;
    }
    return Math.max(10 * Math.log10(energy / samples.length), QUIETEST);
  };
}

export class Levels {
  #bands;
  #history = [];
  #samples;
  #filled = 0;

  constructor(rate) {
    this.#bands = CUTOFFS.map((cutoff) => band(cutoff, rate));
    this.#samples = new Float32Array(Math.round(rate * FRAME));
  }

  /** The frames that `block` completes: their `samples`, and for each band `db` and `noise`. */
  *frames(block) {
    for (const sample of block) {
      this.#samples[this.#filled++] = sample;
      if (this.#filled < this.#samples.length) continue;
      this.#filled = 0;
      const db = this.#bands.map((measure) => measure(this.#samples));
      if (this.#history.push(db) > MEMORY) this.#history.shift();
      yield { samples: this.#samples.slice(), db, noise: db.map((_, at) => this.#noise(at)) };
    }
  }

  #noise(at) {
    const sorted = Float32Array.from(this.#history, (db) => db[at]).sort();
    return sorted[Math.floor(sorted.length * NOISE_SHARE)];
  }
}
