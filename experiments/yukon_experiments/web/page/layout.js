// Where the piles lie. A column is squeezed as far as it must be, so that its exposed card is always in view.

const WIDEST_CARD = 120; // pixels, as are the next two
const WIDEST_STRIP = 36;
const NARROW_BACK = 4;

const heightOf = (element) => element?.getBoundingClientRect().height ?? 0;

/** Sets the sizes that the style sheet needs, and returns the place of each pile. Fewer than 7 columns are centred. */
export function measure(table, columns) {
  // On a low screen the foundations stand beside the columns, which leaves those the whole height.
  const sideways = getComputedStyle(table).getPropertyValue("--sideways").trim() === "1";
  const across = sideways ? 8 : 7;
  const gap = Math.min(12, Math.max(3, table.clientWidth / 110));
  const apart = sideways ? 2 * gap : 0; // further room between foundations and columns

  // The notice is left out of the cards' size, or they would all shift whenever it came or went.
  const fullHeight = Math.round(heightOf(table) + heightOf(document.getElementById("notice")));
  const byHeight = sideways ? fullHeight / 5.6 : Math.max(48, fullHeight / 7.4);
  const width = Math.floor(Math.min((table.clientWidth - (across + 1) * gap - apart) / across, byHeight, WIDEST_CARD));
  const height = Math.round((sideways ? 1.2 : 1.4) * width);
  const left = (table.clientWidth - across * width - (across - 1) * gap - apart) / 2;
  for (const [name, size] of Object.entries({ gap, width, height, left })) {
    document.body.style.setProperty(`--${name}`, `${size}px`);
  }

  const x = (place) => left + place * (width + gap);
  const top = sideways ? gap : height + 3 * gap;
  const room = Math.max(0, table.clientHeight - top - height - gap); // for all that lies under an exposed card
  return {
    foundation(number) {
      return sideways ? { x: left, y: gap + number * Math.min(height + gap, room / 3) } : { x: x(3 + number), y: gap };
    },
    /** `strip` is how much shows of a covered card, and `downStrip` of a face-down one. */
    column(number, cards) {
      const down = cards.filter((card) => !card).length;
      const covered = Math.max(1, cards.length - down - 1);
      const [widest, wideBack] = [Math.min(0.58 * width, WIDEST_STRIP), 0.13 * width];
      const roomy = down * wideBack + covered * widest <= room;
      const downStrip = roomy ? wideBack : Math.min(NARROW_BACK, room / (down + 4 * covered));
      const strip = Math.min(widest, (room - down * downStrip) / covered);
      return { x: x(across - 7 + (7 - columns) / 2 + number) + apart, y: top, strip, downStrip };
    },
  };
}
