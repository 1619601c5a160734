// The speakers. The game mixes in its frames, and each piece is queued to begin exactly where the last one ends.

/** How far ahead sound is queued, in seconds. It grows whenever a frame comes too late, and then shrinks again. */
const SHORTEST_LEAD = 0.06;
const LONGEST_LEAD = 0.4;
const SHRINK_PER_SECOND = 0.01;
/** Every piece is an audio node, so they are not made smaller than this many frames. */
const SMALLEST_PIECE = 512;

export class Sound {
  /** @type {AudioContext | undefined} */
  #context;
  #lead = SHORTEST_LEAD;
  /** Where the queue ends, in frames of the context's clock. */
  #end = 0;
  /** When frames were last given, in milliseconds of the page's clock. */
  #lastGiven = performance.now();

  constructor() {
    // A browser starts no sound before the player has pressed something, and some only inside that event.
    for (const type of ["pointerup", "keydown"]) {
      addEventListener(type, () => this.#open()?.resume(), { capture: true });
    }
  }

  #open() {
    if ("AudioContext" in globalThis) {
      this.#context ??= new AudioContext();
    }
    return this.#context;
  }

  rate() {
    return this.#open()?.sampleRate;
  }

  framesWanted() {
    const context = this.#context;
    if (!context) {
      return 0;
    }
    let frames = (context.currentTime + this.#lead) * context.sampleRate - this.#end;
    if (context.state !== "running") {
      // Sounds go on unheard. They would otherwise all play at once, after the first click.
      frames = ((performance.now() - this.#lastGiven) / 1000) * context.sampleRate;
    }
    return frames < SMALLEST_PIECE ? 0 : Math.floor(Math.min(frames, LONGEST_LEAD * context.sampleRate));
  }

  /** @param {Float32Array} samples Left and right in turn. */
  play(samples) {
    this.#lastGiven = performance.now();
    const context = this.#context;
    if (context?.state !== "running") {
      return;
    }
    const buffer = context.createBuffer(2, samples.length / 2, context.sampleRate);
    for (const channel of [0, 1]) {
      const data = buffer.getChannelData(channel);
      for (let frame = 0; frame < data.length; frame++) {
        data[frame] = samples[2 * frame + channel];
      }
    }

    const now = Math.ceil(context.currentTime * context.sampleRate);
    if (this.#end < now) {
      this.#lead = Math.min(1.5 * this.#lead, LONGEST_LEAD);
      // The device has already taken the next few milliseconds.
      this.#end = now + SMALLEST_PIECE;
    } else {
      this.#lead = Math.max(this.#lead - SHRINK_PER_SECOND * buffer.duration, SHORTEST_LEAD);
    }
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.#end / context.sampleRate);
    this.#end += buffer.length;
  }
}
