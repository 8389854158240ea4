// Quiet tones, made on the spot.

import { load } from "./storage.js";

const TUNES = { move: [220], home: [523], undo: [165], refuse: [110], win: [523, 659, 784, 1047] };
let audio;

export function sound(name) {
  if (load("settings").muted || !window.AudioContext || navigator.userActivation?.hasBeenActive === false) return;
  audio ??= new AudioContext();
  TUNES[name].forEach((frequency, note) => {
    const start = audio.currentTime + 0.11 * note;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0.06, start).exponentialRampToValueAtTime(0.001, start + 0.12);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.13);
  });
}
